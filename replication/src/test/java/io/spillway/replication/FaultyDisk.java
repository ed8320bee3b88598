package io.spillway.replication;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;

/**
 * Makes a real disk stall, refuse writes or seem nearly full. Ratis feels only its directory syncs.
 */
final class FaultyDisk {
  private volatile CompletableFuture<Void> resumed = CompletableFuture.completedFuture(null);
  private volatile boolean failing;
  private volatile Long usableBytes;

  void stall() {
    resumed = new CompletableFuture<>();
  }

  void failWrites() {
    failing = true;
  }

  void setUsableBytes(long bytes) {
    usableBytes = bytes;
  }

  void heal() {
    failing = false;
    usableBytes = null;
    resumed.complete(null);
  }

  Disk around(Disk real) {
    return wrap(Disk.class, real);
  }

  private <T> T wrap(Class<T> type, T real) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              Long usable = usableBytes;
              if (method.getName().startsWith("sync")) {
                resumed.join();
              } else if (method.getName().equals("write") && failing) {
                throw new UncheckedIOException("No space left on device", new IOException());
              } else if (method.getName().equals("usableBytes") && usable != null) {
                return usable;
              }
              try {
                Object result = method.invoke(real, arguments);
                return result instanceof DiskFile file ? wrap(DiskFile.class, file) : result;
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }
}
