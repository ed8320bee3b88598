package io.spillway.tck;

import com.sun.ts.lib.util.TestUtil;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The folders and jars that the user supplied, and the tests in them. */
record TckClasses(List<Path> roots) {
  private static final List<String> TEST_PACKAGES =
      List.of("com.sun.ts.tests.jms.core.", "com.sun.ts.tests.jms.core20.");
  private static final String SUFFIX = ".class";

  static TckClasses parse(String classPath) throws IOException {
    List<Path> roots = new ArrayList<>();
    for (String entry : classPath.split(File.pathSeparator, -1)) {
      Path root = Path.of(entry).toAbsolutePath();
      if (entry.isEmpty() || !Files.exists(root)) {
        throw new IOException("tck.classes names '" + entry + "', which is no folder or jar.");
      }
      roots.add(root);
    }
    return new TckClasses(roots);
  }

  /** Returns the standalone tests, sorted. A test class that cannot be loaded is an error. */
  List<TckTest> findTests() throws IOException, ClassNotFoundException {
    Set<String> classNames = new TreeSet<>();
    for (Path root : roots) {
      if (Files.isDirectory(root)) {
        classNames.addAll(testClassesUnder(root));
      } else {
        try (FileSystem jar = FileSystems.newFileSystem(root)) {
          classNames.addAll(testClassesUnder(jar.getPath("/")));
        }
      }
    }
    List<TckTest> tests = new ArrayList<>();
    try (URLClassLoader loader = newLoader()) {
      for (String className : classNames) {
        var type = new TestClass(loader.loadClass(className));
        type.testNames().forEach(name -> tests.add(new TckTest(className, name)));
      }
    }
    return tests;
  }

  private static List<String> testClassesUnder(Path root) throws IOException {
    String separator = root.getFileSystem().getSeparator();
    try (Stream<Path> files = Files.walk(root)) {
      return files
          .map(file -> root.relativize(file).toString().replace(separator, "."))
          .filter(name -> name.endsWith(SUFFIX) && !name.contains("$"))
          .filter(name -> TEST_PACKAGES.stream().anyMatch(name::startsWith))
          .map(name -> name.substring(0, name.length() - SUFFIX.length()))
          .toList();
    }
  }

  /** Returns a loader with its own copy of the TCK. The user's harness, if any, wins over ours. */
  URLClassLoader newLoader() throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Path root : roots) {
      urls.add(root.toUri().toURL());
    }
    urls.add(TestUtil.class.getProtectionDomain().getCodeSource().getLocation());
    urls.add(TckClasses.class.getProtectionDomain().getCodeSource().getLocation());
    return new IsolatingLoader(urls.toArray(new URL[0]));
  }

  /** The TCK keeps state in static fields, which parallel tests must not share. */
  private static final class IsolatingLoader extends URLClassLoader {
    IsolatingLoader(URL[] urls) {
      super(urls, TckClasses.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (!name.startsWith("com.sun.ts.") && !TestEnvironment.isPortingClass(name)) {
        return super.loadClass(name, resolve);
      }
      synchronized (getClassLoadingLock(name)) {
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : findClass(name);
      }
    }
  }
}
