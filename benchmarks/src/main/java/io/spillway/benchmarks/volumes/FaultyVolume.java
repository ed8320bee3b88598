package io.spillway.benchmarks.volumes;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** Stands in for the volume of one directory, since a real one cannot be stalled without root. */
final class FaultyVolume {
  /** What the volume does with a call. */
  enum State {
    WORKING,
    STALLED,
    FULL
  }

  private final Path directory;
  private volatile State state = State.WORKING;
  private volatile CountDownLatch stall = new CountDownLatch(0);

  FaultyVolume(Path directory) {
    this.directory = directory;
  }

  void become(State next) {
    stall.countDown();
    stall = new CountDownLatch(next == State.STALLED ? 1 : 0);
    state = next;
  }

  Disk within(Disk disk) {
    return proxy(
        Disk.class,
        (self, method, given) ->
            given != null && given[0] instanceof Path path && path.startsWith(directory)
                ? onVolume(disk, method, given)
                : invoke(disk, method, given));
  }

  private @Nullable Object onVolume(Object target, Method method, Object @Nullable [] given)
      throws Throwable {
    stall.await();
    if (state == State.FULL && method.getName().equals("write")) {
      throw new UncheckedIOException(new IOException("No space left on device"));
    }
    if (state == State.FULL && method.getName().equals("usableBytes")) {
      return 0L;
    }
    Object result = invoke(target, method, given);
    return result instanceof DiskFile file
        ? proxy(DiskFile.class, (self, call, arguments) -> onVolume(file, call, arguments))
        : result;
  }

  private static @Nullable Object invoke(Object target, Method method, Object @Nullable [] given)
      throws Throwable {
    try {
      return method.invoke(target, given);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
