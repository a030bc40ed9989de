int element_of(const int *values, int index);

int element_of(const int *values, int index)
{
    return values[index];
}
