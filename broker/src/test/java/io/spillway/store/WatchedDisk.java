package io.spillway.store;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;

/** A real disk that tells a test of each call on it, or on one of its files, once it is done. */
final class WatchedDisk {
  interface Watcher {
    void after(String method, Object[] arguments);
  }

  private WatchedDisk() {}

  static Disk around(Disk disk, Watcher watcher) {
    return watching(Disk.class, disk, watcher);
  }

  private static <T> T watching(Class<T> type, T target, Watcher watcher) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (self, method, given) -> {
              Object result =
                  method.isDefault()
                      ? InvocationHandler.invokeDefault(self, method, given)
                      : method.invoke(target, given);
              watcher.after(method.getName(), given);
              return result instanceof DiskFile file
                  ? watching(DiskFile.class, file, watcher)
                  : result;
            }));
  }
}
