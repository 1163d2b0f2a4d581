spry_test(hlsl)
