package io.spillway.tck;

/** One test, by name, so that any class loader can load it. */
record TckTest(String className, String methodName) {
  @Override
  public String toString() {
    return className + "#" + methodName;
  }
}
