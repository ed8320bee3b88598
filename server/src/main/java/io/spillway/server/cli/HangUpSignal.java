package io.spillway.server.cli;

import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.slf4j.LoggerFactory;

/** SIGHUP. Java has only {@code sun.misc.Signal}, which no build without warnings can name. */
final class HangUpSignal {
  private HangUpSignal() {}

  /** Runs an action, on a new thread, for each SIGHUP, which then no longer stops the JVM. */
  static void onEach(Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      var run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      Object ours =
          MethodHandleProxies.asInterfaceInstance(
              handler, MethodHandles.dropArguments(run, 0, signal));
      Object hangUp = signal.getConstructor(String.class).newInstance("HUP");
      Object former = signal.getMethod("handle", signal, handler).invoke(null, hangUp, ours);
      if (handler.getField("SIG_IGN").get(null).equals(former)) {
        unavailable("it is ignored, as under nohup");
      }
    } catch (ReflectiveOperationException e) {
      unavailable("this JVM cannot handle it");
    }
  }

  private static void unavailable(String why) {
    LoggerFactory.getLogger(HangUpSignal.class)
        .info("SIGHUP will not reload the settings, since {}. Use 'admin reload'.", why);
  }
}
