"""What extension functions leave in the trace."""
import ctypes
import os
import unittest

from harness import STAND_IN
from opencl import RecordTest, main_under_layer, words

NO_EVENTS = (0, 0, 0)
REVISION = os.environ.get("STAND_IN_COMMAND_BUFFER")
PROPERTIES = [] if REVISION in (None, "0.9.0", "0.9.4") else [0]


class CommandBuffers(RecordTest):
    def test_recording_and_running(self):
        cl, b, c, k = self.cl, self.cl.buffer(), self.cl.buffer(), self.cl.kernel()
        for index, size, value in (0, 8, words(b)), (1, 4, words(1)), (2, 4, 0):
            cl.clSetKernelArg(k, index, size, value)
        r = cl.clCreateCommandBufferKHR(1, words(cl.queue), 0, 0)
        self.expect(0, "command_buffer={r}", "queues=[{q}]", r=r, q=cl.queue)
        point = words(0)
        cl.clCommandCopyBufferKHR(r, 0, *PROPERTIES, b, c, 1, 2, 3, 0, 0, point, 0)
        self.expect(0, "recorded_in={r}", "reads=buffer:{b}[1+3]", "writes=buffer:{c}[2+3]",
                    "event={e}", r=r, b=b, c=c, e=point[0] + 1)
        cl.clCommandFillBufferKHR(r, 0, *PROPERTIES, b, words(0), 4, 8, 12, 1, point, 0, 0)
        self.expect(0, "writes=buffer:{b}[8+12]", "waits=[{e}]", b=b, e=point[0] + 1)
        cl.clCommandNDRangeKernelKHR(r, 0, 0, k, 1, 0, words(4), words(2), 0, 0, 0, 0)
        self.expect(0, "kernel={k}", "global=4", "local=2", k=k)
        cl.clCommandBarrierWithWaitListKHR(r, 0, *PROPERTIES, 1, point, 0, 0)
        self.expect(0, "waits=[{e}]", e=point[0] + 1)
        cl.clFinalizeCommandBufferKHR(r)
        cl.clEnqueueCommandBufferKHR(0, 0, r, *NO_EVENTS)
        self.expect(0, "queue=0", "command_buffer={r}", r=r)
        cl.clFinish(cl.queue)

    @unittest.skipIf(REVISION, "only the real driver records these")
    def test_shapes(self):
        cl, b, c = self.cl, self.cl.buffer(), self.cl.buffer()
        i, j = cl.image(0x10F1, 16, 16), cl.image(0x10F1, 16, 16)
        r = cl.clCreateCommandBufferKHR(1, words(cl.queue), 0, 0)
        here, there, extent, rest = words(1, 2, 0), words(3, 4, 0), words(5, 6, 1), (0, 0, 0, 0)
        cl.clCommandCopyBufferRectKHR(r, 0, b, c, here, there, extent, 16, 0, 32, 512, *rest)
        self.expect(0, "reads=buffer:{b}[1,2,0+5x6x1 pitch 16,96]",
                    "writes=buffer:{c}[3,4,0+5x6x1 pitch 32,512]", b=b, c=c)
        cl.clCommandCopyImageKHR(r, 0, i, j, here, there, extent, *rest)
        self.expect(0, "reads=image:{i}[1,2,0+5x6x1]", "writes=image:{j}[3,4,0+5x6x1]", i=i, j=j)
        cl.clCommandCopyBufferToImageKHR(r, 0, b, i, 64, here, extent, *rest)
        self.expect(0, "reads=buffer:{b}[64+120]", "writes=image:{i}[1,2,0+5x6x1]", b=b, i=i)
        cl.clCommandCopyImageToBufferKHR(r, 0, i, b, here, extent, 64, *rest)
        self.expect(0, "reads=image:{i}[1,2,0+5x6x1]", "writes=buffer:{b}[64+120]", b=b, i=i)
        cl.clCommandFillImageKHR(r, 0, i, words(0, 0), here, extent, *rest)
        self.expect(0, "writes=image:{i}[1,2,0+5x6x1]", i=i)


@unittest.skipUnless(REVISION == "1.0.0", "these need the stand-in driver, and only once")
class Others(RecordTest):
    def test_unified_svm(self):
        cl = self.cl
        for index, kind in enumerate(["coarse", "fine", "device", "host", "shared", "shared"]):
            p = cl.clSVMAllocWithPropertiesKHR(cl.context, 0, index, 64, 0)
            self.expect(0, "pointer={p}", f"kind={kind}", "size=64", p=p)
            cl.clSVMFreeWithPropertiesKHR(cl.context, 0, 0, p)
            self.expect(0, "pointer={p}", p=p)

    def test_host_pipes(self):
        cl = self.cl
        cl.clEnqueueReadHostPipeINTEL(cl.queue, 0, b"pipe", 1, 0x1000, 8, *NO_EVENTS)
        self.expect(0, "writes=pointer:0x1000[0+8]")
        cl.clEnqueueWriteHostPipeINTEL(cl.queue, 0, b"pipe", 1, 0x1000, 8, *NO_EVENTS)
        self.expect(0, "reads=pointer:0x1000[0+8]")

    def test_unified_shared_memory(self):
        cl = self.cl
        p = cl.clHostMemAllocINTEL(cl.context, 0, 64, 0, 0)
        self.expect(0, "pointer={p}", "kind=host", "size=64", p=p)
        d = cl.clDeviceMemAllocINTEL(cl.context, cl.device, 0, 32, 0, 0)
        self.expect(0, "pointer={d}", "kind=device", "size=32", d=d)
        cl.clSetKernelArgMemPointerINTEL(cl.kernel(), 3, p + 8)
        self.expect(0, "index=3", "value={p}", p=p + 8)
        cl.clEnqueueMemcpyINTEL(cl.queue, 1, d, p, 16, *NO_EVENTS)
        self.expect(0, "blocking=1", "reads=pointer:{p}[0+16]", "writes=pointer:{d}[0+16]",
                    p=p, d=d)
        cl.clEnqueueSVMMigrateMem(cl.queue, 2, words(p, d), words(8, 0), 0, *NO_EVENTS)
        self.expect(0, "reads=pointer:{p}[0+8]", "reads=object:{d}", p=p, d=d)
        cl.clMemBlockingFreeINTEL(cl.context, p)
        self.expect(0, "pointer={p}", p=p)

    def test_semaphores_and_shared_objects(self):
        cl, b = self.cl, self.cl.buffer()
        s = cl.clCreateSemaphoreWithPropertiesKHR(cl.context, 0, 0)
        self.expect(0, "semaphore={s}", s=s)
        for enqueue in cl.clEnqueueSignalSemaphoresKHR, cl.clEnqueueWaitSemaphoresKHR:
            enqueue(cl.queue, 1, words(s), 0, *NO_EVENTS)
            self.expect(0, "semaphores=[{s}]", s=s)
        for enqueue in cl.clEnqueueAcquireGLObjects, cl.clEnqueueReleaseExternalMemObjectsKHR:
            enqueue(cl.queue, 1, words(b), *NO_EVENTS)
            self.expect(0, "writes=object:{b}", b=b)

    def test_a_new_event_may_overwrite_the_one_that_is_waited_for(self):
        cl, b, event = self.cl, self.cl.image(0x10F1, 4, 4), words(0)
        cl.clEnqueueMarkerWithWaitList(cl.queue, 0, 0, event)
        first = event[0]
        cl.clEnqueueFillImage(cl.queue, b, words(0, 0), words(0, 0, 0), words(1, 1, 1), 1, event,
                              event)
        self.expect(0, "waits=[{first}]", "event={second}", first=first, second=event[0])

    def test_the_level_of_a_mipmap_is_no_coordinate(self):
        cl, i = self.cl, self.cl.image(0x10F1, 16, 16, levels=3)
        cl.clEnqueueFillImage(cl.queue, i, words(0, 0), words(1, 1, 2), words(2, 2, 1), *NO_EVENTS)
        self.expect(0, "writes=image:{i}[1,1,0+2x2x1 level 2]", i=i)

    def test_an_unknown_function_gets_all_its_arguments(self):
        cl = self.cl
        half = ctypes.c_double(0.5)
        self.assertEqual(cl.clEnqueueFollowSTANDIN(cl.queue, cl.queue, half, 1, 2, 3, 4, 5, 0), 0)
        self.assertEqual(self.news()[-1][2:], ("clEnqueueFollowSTANDIN", "", "not modelled"))

    def test_a_function_has_one_address(self):
        def find(name):
            return self.cl.clGetExtensionFunctionAddressForPlatform(self.cl.platform, name)
        for name in b"clMemFreeINTEL", b"clEnqueueFollowSTANDIN":
            self.assertEqual(len({find(name) for _ in range(3)}), 1)
        self.assertEqual(find(b"clNoSuchFunction"), 0)


if __name__ == "__main__":
    main_under_layer({}, *[{"OCL_ICD_VENDORS": STAND_IN, "STAND_IN_COMMAND_BUFFER": revision}
                           for revision in ("0.9.4", "0.9.5", "1.0.0")])
