// Boot and exit, with nothing between.
int main(void) { return 0; }
