"""silx's OpenCL operations on a small seeded image. Prints a digest of each result."""

import hashlib

import numpy
from silx.opencl.backprojection import Backprojection
from silx.opencl.codec.byte_offset import ByteOffset
from silx.opencl.convolution import Convolution
from silx.opencl.image import ImageProcessing
from silx.opencl.linalg import LinAlg
from silx.opencl.medfilt import medfilt2d
from silx.opencl.projection import Projection
from silx.opencl.sparse import CSR
from silx.opencl.statistics import Statistics

numpy.random.seed(1)
image = numpy.random.rand(64, 64).astype("f")
counts = (image * 300).astype("i4")
processing = ImageProcessing(template=image)
codec = ByteOffset(dec_size=counts.size)
sparse = CSR(image.shape)

for result in (
    medfilt2d(image, 3),
    tuple(Statistics(template=image)(image)),
    processing.histogram(image, 16)[0],
    processing.normalize(image),
    codec.decode(codec.encode_to_bytes(counts)).get(),
    Convolution(image.shape, numpy.ones(3, "f"))(image),
    Convolution(image.shape, numpy.ones((3, 3), "f"))(image),
    sparse.densify(*sparse.sparsify(image * (image > 0.7))),
    Projection(image.shape, 30).projection(image),
    Backprojection((30, 64)).backprojection(image[:30].copy()),
    LinAlg(image.shape).gradient(image),
):
    print("digest", hashlib.sha256(numpy.asarray(result).tobytes()).hexdigest())
