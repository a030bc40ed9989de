/* Compiled to SPIR-V by the build. */
__attribute__((overloadable)) int __spirv_SpecConstant(int id, int otherwise);
__attribute__((overloadable)) bool __spirv_SpecConstant(int id, bool otherwise);

kernel void place(global int *a, read_only image2d_t picture, sampler_t sampler)
{
    if (__spirv_SpecConstant(2, true))
        vstore2(read_imagei(picture, sampler, (int2)(1, 0)).xy, get_global_id(0),
                a + __spirv_SpecConstant(7, 10));
    atomic_inc(a);
}

kernel void diverge(global int *a)
{
    if (get_local_id(0) < 3)
        barrier(CLK_LOCAL_MEM_FENCE);
    while (atomic_cmpxchg(a, 0, 1)) {}
}
