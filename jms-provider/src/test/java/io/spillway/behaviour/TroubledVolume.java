package io.spillway.behaviour;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** One directory of a disk, in which a test can make every call hang, or every write fail. */
final class TroubledVolume {
  private final Path directory;
  private final AtomicInteger hanging = new AtomicInteger();
  private volatile CompletableFuture<Boolean> answering = CompletableFuture.completedFuture(true);
  private volatile boolean full;

  TroubledVolume(Path directory) {
    this.directory = directory;
  }

  void stall() {
    answering = new CompletableFuture<>();
  }

  void fill() {
    full = true;
  }

  void mend() {
    full = false;
    answering.complete(true);
  }

  int hangingCalls() {
    return hanging.get();
  }

  Disk on(Disk disk) {
    return wrap(Disk.class, disk);
  }

  private <T> T wrap(Class<T> type, T target) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> call(target, method, arguments)));
  }

  private Object call(Object target, Method method, Object[] arguments) throws Throwable {
    boolean here =
        target instanceof DiskFile
            || (arguments != null && arguments[0] instanceof Path p && p.startsWith(directory));
    if (here) {
      hanging.incrementAndGet();
      answering.join();
      hanging.decrementAndGet();
      if (full && method.getName().equals("usableBytes")) {
        return 0L;
      }
      if (full && method.getName().equals("write")) {
        throw new UncheckedIOException("No space left on device", new IOException());
      }
    }
    try {
      Object result = method.invoke(target, arguments);
      return here && result instanceof DiskFile file ? wrap(DiskFile.class, file) : result;
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }
}
