spry_test(docs)
