"""What each core call leaves in the trace, on a real driver."""
import ctypes
import threading

from opencl import WILD, RecordTest, address, callback, main_under_layer, words

IMAGE_2D, IMAGE_3D, IMAGE_1D_ARRAY, IMAGE_1D_BUFFER = 0x10F1, 0x10F2, 0x10F5, 0x10F6
STATUS, EVENT_QUEUE, PROFILING_END = 0x11D3, 0x11D0, 0x1283
NO_EVENTS = (0, 0, 0)
HOST = ctypes.create_string_buffer(4096)


class Memory(RecordTest):
    def test_buffers(self):
        cl, b, h = self.cl, self.cl.buffer(), address(HOST)
        sub = cl.clCreateSubBuffer(b, 4, 0x1220, words(1024, 512), 0)
        self.expect(0, "memory={sub}", "flags=0x4", "size=512", "parent={b}", "origin=1024",
                    sub=sub, b=b)
        cl.clCreateBuffer(cl.context, 8, 64, HOST, 0)
        self.expect(0, "host_pointer={h}", h=h)
        cl.clEnqueueReadBuffer(cl.queue, b, 1, 8, 16, HOST, *NO_EVENTS)
        self.expect(0, "blocking=1", "reads=buffer:{b}[8+16]", "writes=pointer:{h}[0+16]", b=b, h=h)
        cl.clEnqueueWriteBuffer(cl.queue, b, 1, 8, 16, HOST, *NO_EVENTS)
        self.expect(0, "reads=pointer:{h}[0+16]", "writes=buffer:{b}[8+16]", b=b, h=h)
        cl.clEnqueueCopyBuffer(cl.queue, b, sub, 1, 2, 3, *NO_EVENTS)
        self.expect(0, "reads=buffer:{b}[1+3]", "writes=buffer:{sub}[2+3]", b=b, sub=sub)
        cl.clEnqueueFillBuffer(cl.queue, b, HOST, 4, 8, 12, *NO_EVENTS)
        self.expect(0, "writes=buffer:{b}[8+12]", b=b)
        for flags, access in (0, "reads"), (2, "writes"):
            cl.clEnqueueMigrateMemObjects(cl.queue, 1, words(b), flags, *NO_EVENTS)
            self.expect(0, access + "=object:{b}", b=b)

    def test_rectangles(self):
        cl, b, c = self.cl, self.cl.buffer(), self.cl.buffer()
        shape = words(1, 2, 3), words(4, 5, 0), words(6, 7, 2)
        cl.clEnqueueReadBufferRect(cl.queue, b, 1, *shape, 16, 256, 0, 0, HOST, *NO_EVENTS)
        self.expect(0, "reads=buffer:{b}[1,2,3+6x7x2 pitch 16,256]",
                    "writes=pointer:{h}[4,5,0+6x7x2 pitch 6,42]", b=b, h=address(HOST))
        cl.clEnqueueWriteBufferRect(cl.queue, b, 1, *shape, 0, 0, 32, 0, HOST, *NO_EVENTS)
        self.expect(0, "reads=pointer:{h}[4,5,0+6x7x2 pitch 32,224]",
                    "writes=buffer:{b}[1,2,3+6x7x2 pitch 6,42]", b=b, h=address(HOST))
        cl.clEnqueueCopyBufferRect(cl.queue, b, c, *shape, 16, 0, 32, 512, *NO_EVENTS)
        self.expect(0, "reads=buffer:{b}[1,2,3+6x7x2 pitch 16,112]",
                    "writes=buffer:{c}[4,5,0+6x7x2 pitch 32,512]", b=b, c=c)

    def test_images(self):
        cl, b, h = self.cl, self.cl.buffer(), address(HOST)
        cl.image(IMAGE_1D_BUFFER, 64, parent=b)
        self.expect(0, "parent={b}", "pixel_size=4", "width=64", b=b)
        j, i = cl.image(IMAGE_2D, 16, 16), cl.image(IMAGE_3D, 8, 9, 10)
        self.expect(0, "pixel_size=4", "width=8", "height=9", "depth=10")
        origin, extent = words(1, 2, 3), words(4, 5, 1)
        cl.clEnqueueReadImage(cl.queue, i, 1, origin, extent, 32, 0, HOST, *NO_EVENTS)
        self.expect(0, "reads=image:{i}[1,2,3+4x5x1]",
                    "writes=pointer:{h}[0,0,0+16x5x1 pitch 32,160]", i=i, h=h)
        cl.clEnqueueWriteImage(cl.queue, i, 0, origin, extent, 0, 0, HOST, *NO_EVENTS)
        self.expect(0, "reads=pointer:{h}[0+80]", "writes=image:{i}[1,2,3+4x5x1]", i=i, h=h)
        cl.clEnqueueCopyImage(cl.queue, i, j, origin, words(6, 7, 0), extent, *NO_EVENTS)
        self.expect(0, "reads=image:{i}[1,2,3+4x5x1]", "writes=image:{j}[6,7,0+4x5x1]", i=i, j=j)
        cl.clEnqueueCopyImageToBuffer(cl.queue, i, b, origin, extent, 64, *NO_EVENTS)
        self.expect(0, "reads=image:{i}[1,2,3+4x5x1]", "writes=buffer:{b}[64+80]", i=i, b=b)
        cl.clEnqueueCopyBufferToImage(cl.queue, b, i, 64, origin, extent, *NO_EVENTS)
        self.expect(0, "reads=buffer:{b}[64+80]", "writes=image:{i}[1,2,3+4x5x1]", i=i, b=b)
        cl.clEnqueueFillImage(cl.queue, i, HOST, origin, extent, *NO_EVENTS)
        self.expect(0, "writes=image:{i}[1,2,3+4x5x1]", i=i)
        cl.clFinish(cl.queue)

    def test_the_rows_of_a_one_dimensional_array_are_slices(self):
        cl, image = self.cl, self.cl.image(IMAGE_1D_ARRAY, 8, layers=4)
        self.expect(0, "width=8", "layers=4")
        cl.clEnqueueReadImage(cl.queue, image, 1, words(0, 1, 0), words(8, 2, 1), 32, 64, HOST,
                              *NO_EVENTS)
        self.expect(0, "writes=pointer:{h}[0,0,0+32x2x1 pitch 64,128]", h=address(HOST))

    def test_maps(self):
        cl, b, i, pitch = self.cl, self.cl.buffer(), self.cl.image(IMAGE_2D, 16, 16), words(0)
        for flags, access in (1, "reads"), (3, "writes"), (4, "writes"):
            p = cl.clEnqueueMapBuffer(cl.queue, b, 1, flags, 8, 16, *NO_EVENTS, 0)
            self.expect(0, access + "=buffer:{b}[8+16]", "mapped={p}", "mapped_size=16", b=b, p=p)
            cl.clEnqueueUnmapMemObject(cl.queue, b, p, *NO_EVENTS)
            self.expect(0, "memory={b}", "mapped={p}", b=b, p=p)
        p = cl.clEnqueueMapImage(cl.queue, i, 1, 1, words(1, 2, 0), words(3, 4, 1), pitch, 0,
                                 *NO_EVENTS, 0)
        self.expect(0, "reads=image:{i}[1,2,0+3x4x1]", "mapped={p}",
                    f"mapped_size={3 * pitch[0] + 12}", i=i, p=p)

    def test_shared_virtual_memory(self):
        cl, freed = self.cl, []
        p = cl.clSVMAlloc(cl.context, 1, 256, 0)
        self.expect(0, "pointer={p}", "kind=coarse", "size=256", p=p)
        cl.clEnqueueSVMMemcpy(cl.queue, 1, p, HOST, 32, *NO_EVENTS)
        self.expect(0, "reads=pointer:{h}[0+32]", "writes=pointer:{p}[0+32]", p=p, h=address(HOST))
        cl.clEnqueueSVMMap(cl.queue, 1, 2, p, 64, *NO_EVENTS)
        self.expect(0, "writes=pointer:{p}[0+64]", "mapped={p}", "mapped_size=64", p=p)
        cl.clEnqueueSVMUnmap(cl.queue, p, *NO_EVENTS)
        self.expect(0, "mapped={p}", p=p)
        free = callback(4, lambda queue, count, pointers, data: freed.append(data))
        cl.clEnqueueSVMFree(cl.queue, 1, words(p), free, 42, *NO_EVENTS)
        cl.clFinish(cl.queue)
        self.assertEqual((freed, self.count("[callback]")), ([42], 1))

    def test_a_failed_call_has_its_handles_and_no_pointer_is_followed(self):
        cl, b = self.cl, self.cl.buffer()
        for blocking in 0, 1:
            cl.clEnqueueReadBufferRect(0, b, blocking, WILD, WILD, WILD, 0, 0, 0, 0, WILD, 3, 0, 0)
            self.expect(-36, "memory={b}", "queue=0", b=b)
        cl.clEnqueueNDRangeKernel(0, 0, 3, WILD, WILD, WILD, 0, WILD, WILD)
        self.expect(-36, "queue=0")
        cl.clSetKernelArg(0, 0, 4, WILD)
        self.expect(-48, "size=4")
        cl.clCreateProgramWithSource(0, 1, WILD, WILD, 0)
        self.expect(-34, "program=0")
        cl.clBuildProgram(0, 0, 0, WILD, 0, 0)
        self.expect(-44, "program=0")
        cl.clCreateImage(0, 0, WILD, WILD, 0, 0)
        self.expect(-34, "memory=0")


class Programs(RecordTest):
    def test_compile_link_and_binaries(self):
        cl, kernels = self.cl, words(0, 0)
        header = cl.program(b"#define N 1")
        program = cl.program(b'#include "n.h"\n', b"kernel void a() {} kernel void b() {}")
        self.expect(0, r'source="#include \"n.h\"\nkernel void a() {{}} kernel void b() {{}}"')
        names = (ctypes.c_char_p * 1)(b"n.h")
        cl.clCompileProgram(program, 0, 0, b"-DM=2", 1, words(header), names, 0, 0)
        self.expect(0, "device={d}", 'options="-DM=2"', "inputs=[{h}]", r'headers="n.h\x00"',
                    d=cl.device, h=header)
        linked = cl.clLinkProgram(cl.context, 0, 0, 0, 1, words(program), 0, 0, 0)
        self.expect(0, "program={l}", "device={d}", "inputs=[{p}]", l=linked, d=cl.device,
                    p=program)
        cl.clCreateKernelsInProgram(linked, 2, kernels, 0)
        self.assertEqual(sorted(line.arguments[-8:] for line in self.news()[1:]),
                         ['name="a"', 'name="b"'])
        size = words(0)
        cl.clGetProgramInfo(linked, 0x1165, 8, size, 0)
        binary = ctypes.create_string_buffer(size[0])
        cl.clGetProgramInfo(linked, 0x1166, 8, words(address(binary)), 0)
        hashes = self.news()[-1].arguments.split(", ")[-1]
        self.assertRegex(hashes, r"^hashes=\[0x\w+\]$")
        cl.clCreateProgramWithBinary(cl.context, 1, words(cl.device), size, words(address(binary)),
                                     0, 0)
        self.expect(0, hashes)

    def test_arguments_and_geometry(self):
        cl, b, k, event = self.cl, self.cl.buffer(), self.cl.kernel(), words(0)
        cl.clSetKernelArg(k, 0, 8, words(b))
        self.expect(0, "kernel={k}", "index=0", "size=8", "value={b}", k=k, b=b)
        cl.clSetKernelArg(k, 1, 4, words(0x1234))
        self.expect(0, "size=4", "value=0x1234")
        cl.clSetKernelArg(k, 2, 64, 0)
        self.expect(0, "size=64", "value=NULL")
        cl.clEnqueueNDRangeKernel(cl.queue, k, 2, words(1, 2), words(2, 4), words(1, 2), 0, 0,
                                  event)
        self.expect(0, "kernel={k}", "offset=1,2", "global=2x4", "local=1x2", "event={e}", k=k,
                    e=event[0])
        clone = cl.clCloneKernel(k, 0)
        self.expect(0, "kernel={clone}", "original={k}", clone=clone, k=k)
        cl.clGetKernelInfo(k, 0x1193, 8, event, 0)
        self.expect(0, "kernel={k}", "gave=[{context}]", k=k, context=cl.context)
        cl.clFinish(cl.queue)


class Callbacks(RecordTest):
    def check(self, parameter_count, provoke, kind):
        """A callback gets its own user data, and its calls have an actor of their own."""
        cl, received, done = self.cl, [], threading.Event()

        def body(*arguments):
            received.append(arguments[-1])
            cl.clRetainDevice(cl.device)
            done.set()
        function = callback(parameter_count, body)
        provoke(function)
        self.assertTrue(done.wait(60))
        cl.clFinish(cl.queue)
        lines = {line.name: line for line in self.news()}
        self.assertIn("on=" + kind, lines["[callback]"].arguments)
        self.assertEqual(lines["clRetainDevice"].actor, lines["[callback]"].actor)
        self.assertNotEqual(lines["clRetainDevice"].actor, lines["clFinish"].actor)
        return received

    def test_destructor(self):
        def provoke(function):
            buffer = self.cl.buffer()
            self.cl.clSetMemObjectDestructorCallback(buffer, function, 42)
            self.cl.clReleaseMemObject(buffer)
        self.assertEqual(self.check(2, provoke, "destruction"), [42])

    def test_build(self):
        program = self.cl.program(b"kernel void k() {}")
        self.assertEqual([42], self.check(
            2, lambda function: self.cl.clBuildProgram(program, 0, 0, 0, function, 42), "build"))

    def test_native_kernel_gets_its_own_arguments(self):
        cl, b, seen = self.cl, self.cl.buffer(), []
        cl.clEnqueueWriteBuffer(cl.queue, b, 1, 0, 8, words(99), *NO_EVENTS)
        arguments = words(7, b)

        def body(copy):
            number, pointer = (ctypes.c_uint64 * 2).from_address(copy)
            seen.extend([number, ctypes.c_uint64.from_address(pointer).value])
        function = callback(1, body)
        cl.clEnqueueNativeKernel(cl.queue, function, arguments, 16, 1, words(b),
                                 words(address(arguments) + 8), *NO_EVENTS)
        self.expect(0, "writes=object:{b}", b=b)
        cl.clFinish(cl.queue)
        self.assertEqual(seen, [7, 99])

    def test_native_kernel_without_arguments(self):
        self.assertEqual([0], self.check(1, lambda function: self.cl.clEnqueueNativeKernel(
            self.cl.queue, function, 0, 0, 0, 0, 0, *NO_EVENTS), "command"))


class Polls(RecordTest):
    def poll(self, event):
        self.cl.clGetEventInfo(event, STATUS, 4, words(0), 0)

    def test_a_loop_over_many_events_does_not_grow_the_trace(self):
        cl, value = self.cl, words(0)
        events = [cl.clCreateUserEvent(cl.context, 0) for _ in range(300)]
        queue = cl.clCreateCommandQueue(cl.context, cl.device, 0, 0)
        self.news()
        for expected in 2 * (3 * len(events) + 1), 0:
            for event in events * 4:
                self.poll(event)
                cl.clGetEventInfo(event, EVENT_QUEUE, 8, value, 0)
                cl.clGetEventProfilingInfo(event, PROFILING_END, 8, value, 0)
                cl.clFlush(queue)
            self.assertEqual(len(self.news()), expected)

    def test_a_new_status_is_kept(self):
        for status, text in (0, "CL_COMPLETE"), (2**32 - 5, "-5"):
            event = self.cl.clCreateUserEvent(self.cl.context, 0)
            for _ in range(5):
                self.poll(event)
            self.cl.clSetUserEventStatus(event, status)
            self.poll(event)
            self.expect(0, "event={e}", "status=" + text, e=event)

    def test_each_actor_and_each_event_at_an_address_is_counted_apart(self):
        def poll_often():
            for _ in range(5):
                self.poll(event)
        for _ in range(10):
            event = self.cl.clCreateUserEvent(self.cl.context, 0)
            self.cl.clSetUserEventStatus(event, 0)
            poll_often()
            thread = threading.Thread(target=poll_often)
            thread.start()
            thread.join()
            function = callback(3, lambda *_: poll_often())
            for _ in range(2):
                self.cl.clSetEventCallback(event, 0, function, 0)
            self.cl.clReleaseEvent(event)
        self.assertEqual(self.count("clGetEventInfo"), 10 * 4 * 2)

    def test_a_flush_after_any_threads_enqueue_is_kept(self):
        cl = self.cl
        for _ in range(5):
            cl.clFlush(cl.queue)
        thread = threading.Thread(target=cl.clEnqueueMarkerWithWaitList, args=(cl.queue, 0, 0, 0))
        thread.start()
        thread.join()
        self.news()
        cl.clFlush(cl.queue)
        self.assertEqual(self.count("clFlush"), 1)


if __name__ == "__main__":
    main_under_layer()
