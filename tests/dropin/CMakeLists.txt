spry_test(dropin)
target_compile_definitions(dropin_test PRIVATE SPRY_SANITIZED=$<BOOL:${SPRY_SANITIZE}>)
