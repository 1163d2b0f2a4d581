spry_test(capi spry_c spry_allocations)
