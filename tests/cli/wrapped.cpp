// A race behind the C++ bindings, in a lambda and in a method.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>

namespace dsp
{
struct Stage {
    cl::CommandQueue queue{cl::Context::getDefault(), cl::Device::getDefault()};
    void clear(const cl::Buffer &buffer);
};

void Stage::clear(const cl::Buffer &buffer)
{
    queue.enqueueFillBuffer(buffer, 0, 0, 64); /* METHOD */
}
} // namespace dsp

int main()
{
    cl::Buffer buffer(CL_MEM_READ_WRITE, 64);
    dsp::Stage first, second;
    auto overwrite = [&] {
        second.queue.enqueueFillBuffer(buffer, 1, 0, 64); /* LAMBDA */
    };
    first.clear(buffer);
    overwrite();
    first.queue.finish();
    second.queue.finish();
}
