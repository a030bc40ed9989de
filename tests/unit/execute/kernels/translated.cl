kernel void k(global const int *in, global int *out)
{
    local int tile[4];
    tile[get_local_id(0)] = max(in[get_global_id(0)], 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = convert_int_rte(fabs((float)tile[3 - get_local_id(0)]));
    atomic_inc(out + 8);
}
