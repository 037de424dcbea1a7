int main(void) {
  int data[1000] = {21};
#pragma omp target map(tofrom : data)
  data[0] *= 2;
  return data[0] != 42;
}
