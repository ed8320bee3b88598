package io.spillway.index;

import java.util.List;

/**
 * Checks that MapDB and the libraries that it needs are there. Their classes load at the first
 * snapshot, to keep a start quick, and that is too late to find one missing.
 */
final class Libraries {
  private record Library(String artifact, String oneClass) {}

  private static final List<Library> NEEDED =
      List.of(
          new Library("org.mapdb:mapdb", "org.mapdb.DataIO"),
          new Library("org.jetbrains.kotlin:kotlin-stdlib", "kotlin.Unit"),
          new Library(
              "org.eclipse.collections:eclipse-collections-api",
              "org.eclipse.collections.api.LongIterable"),
          new Library(
              "org.eclipse.collections:eclipse-collections",
              "org.eclipse.collections.impl.Counter"),
          new Library("at.yawk.lz4:lz4-java", "net.jpountz.xxhash.XXHashFactory"));

  private Libraries() {}

  static void require() {
    for (Library library : NEEDED) {
      // Loading the class would verify the signature of its whole jar, which slows a start.
      String classFile = library.oneClass().replace('.', '/') + ".class";
      if (Libraries.class.getClassLoader().getResource(classFile) == null) {
        throw new IllegalStateException(
            "Spillway's store needs %s, and its class %s is missing. Add that library to the class path."
                .formatted(library.artifact(), library.oneClass()));
      }
    }
  }
}
