kernel void overrun(global int *data) { data[get_global_id(0) + 1] = 1; }

kernel void underrun(global int *data) { data[(long)get_global_id(0) - 3] = 1; }

kernel void off_the_image(write_only image2d_t image)
{
    write_imageui(image, (int2)(get_global_id(0), get_global_id(1) + 1), 0);
}

kernel void shift(global int *data)
{
    size_t i = get_global_id(1) * 32 + get_global_id(0);
    if (get_global_id(1) > 0)
        data[i] = data[i - 32] + 1;
}

kernel void diverge(global int *data)
{
    if (get_local_id(0) < 5)
        barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void spin(volatile global int *data)
{
    while (data[0] == 7)
        continue;
}

kernel void use_unwritten(global int *data)
{
    local int tile[64];
    if (get_local_id(0) < 60)
        tile[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_local_id(0)] * 2;
}

kernel void write_input(global int *input) { input[get_global_id(0)] = 1; }

kernel void forget_copy(global int *data)
{
    local int tile[64];
    async_work_group_copy(tile, data, 64, 0);
}
