// What `spry_bench process` compares the command with.
int main() {}
