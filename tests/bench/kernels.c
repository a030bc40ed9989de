/* Launches without hazards, for timing the checkers of kernel code.
 *
 *     kernels NAME SIZE     NAME is a kernel below, and SIZE about how many elements it takes */
#include "case.h"

enum { GROUP = 256, TILE = 16 };

/* Each takes random words, room for as many results, and their number. */
static const char *const source =
    "kernel void add(global const uint *in, global uint *out, uint n)\n"
    "{\n"
    "    size_t i = get_global_id(0);\n"
    "    out[i] = in[i] + in[n - 1 - i];\n"
    "}\n"
    "kernel void multiply(global const uint *in, global uint *out, uint n)\n"
    "{\n"
    "    local uint left[16][16], right[16][16];\n"
    "    uint side = get_global_size(0), x = get_local_id(0), y = get_local_id(1), sum = 0;\n"
    "    for (uint at = 0; at < side; at += 16) {\n"
    "        left[y][x] = in[get_global_id(1) * side + at + x];\n"
    "        right[y][x] = in[(at + y) * side + get_global_id(0)];\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "        for (int k = 0; k < 16; k++)\n"
    "            sum += left[y][k] * right[k][x];\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    }\n"
    "    out[get_global_id(1) * side + get_global_id(0)] = sum;\n"
    "}\n"
    "kernel void sum(global const uint *in, global uint *out, uint n)\n"
    "{\n"
    "    local uint tree[256];\n"
    "    uint own = get_local_id(0);\n"
    "    tree[own] = in[get_global_id(0)];\n"
    "    for (uint reach = 128; reach; reach /= 2) {\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "        if (own < reach)\n"
    "            tree[own] += tree[own + reach];\n"
    "    }\n"
    "    if (!own)\n"
    "        out[get_group_id(0)] = *tree;\n"
    "}\n"
    "kernel void count(global const uint *in, global uint *out, uint n)\n"
    "{\n"
    "    local uint bins[256];\n"
    "    bins[get_local_id(0)] = 0;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    for (uint i = get_global_id(0); i < n; i += get_global_size(0))\n"
    "        atomic_inc(bins + in[i] / (n / 256));\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    atomic_add(out + get_local_id(0), bins[get_local_id(0)]);\n"
    "}\n"
    "kernel void gather(global const uint *in, global uint *out, uint n)\n"
    "{\n"
    "    uint row = get_global_id(0), sum = 0;\n"
    "    for (uint k = 16 * row; k < 16 * row + 16; k++)\n"
    "        sum += k * in[in[k]];\n"
    "    out[row] = sum;\n"
    "}\n";

static cl_mem filled_buffer(cl_uint count, bool is_random)
{
    cl_uint *words = calloc(count, sizeof *words);
    for (cl_uint i = 0; is_random && i < count; i++)
        words[i] = (cl_uint)lrand48() % count;
    cl_int status;
    cl_mem buffer =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof *words, words, &status);
    CHECK(status);
    free(words);
    return buffer;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: kernels add|multiply|sum|count|gather SIZE\n", stderr);
        return 2;
    }
    case_start(2, (char *[]){argv[0], (char[]){"fixed"}});
    cl_uint count = ((cl_uint)strtoul(argv[2], NULL, 10) / (TILE * GROUP) + 1) * TILE * GROUP;
    bool is_square = !strcmp(argv[1], "multiply");
    bool has_rows = !strcmp(argv[1], "count") || !strcmp(argv[1], "gather");
    size_t side = TILE, items = has_rows ? count / TILE : count;
    while ((side + TILE) * (side + TILE) <= count)
        side += TILE;
    cl_kernel kernel = case_kernel(case_program(source, ""), argv[1]);
    cl_mem in = filled_buffer(count, true), out = filled_buffer((cl_uint)items, false);
    CHECK(clSetKernelArg(kernel, 0, sizeof in, &in));
    CHECK(clSetKernelArg(kernel, 1, sizeof out, &out));
    CHECK(clSetKernelArg(kernel, 2, sizeof count, &count));
    const size_t *global = is_square ? (size_t[]){side, side} : &items;
    const size_t *local = is_square ? (size_t[]){TILE, TILE} : (size_t[]){GROUP};
    CHECK(clEnqueueNDRangeKernel(case_queue(0), kernel, 1 + is_square, NULL, global, local, 0, NULL,
                                 NULL));
    return case_end();
}
