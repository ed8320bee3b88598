package io.spillway.crash;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import io.spillway.platform.Platform;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** Has a child JVM killed just before its n-th change to the disk, however brief that moment is. */
final class Tripwire {
  private static final Set<String> CHANGES =
      Set.of(
          "open",
          "createDirectories",
          "delete",
          "rename",
          "syncDirectory",
          "write",
          "truncate",
          "sync");

  private final AtomicInteger remaining;

  private Tripwire(int change) {
    this.remaining = new AtomicInteger(change);
  }

  /** Returns the real platform, but for the wire. */
  static Platform beforeChange(int change) {
    Platform real = Platform.system();
    return new Platform(
        new Tripwire(change).watch(Disk.class, real.disk()), real.clock(), real.scheduler());
  }

  private <T> T watch(Class<T> type, T real) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (CHANGES.contains(method.getName()) && remaining.decrementAndGet() <= 0) {
            ChildJvm.awaitKill();
          }
          try {
            Object result = method.invoke(real, arguments);
            return result instanceof DiskFile file ? watch(DiskFile.class, file) : result;
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
