package io.spillway.wire;

import io.spillway.admin.AdminException;
import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.MessagePage;
import io.spillway.admin.Overview;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueuePage;
import io.spillway.config.Printable;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Calls of {@link BrokerAdmin} as frames. A request names the method, and has its arguments. The
 * outcome can be larger than a head may be, so it is a second head, in the reply's payload.
 */
public final class AdminCalls {
  private static final Map<String, Method> METHODS =
      Arrays.stream(BrokerAdmin.class.getDeclaredMethods())
          .filter(method -> !method.getName().equals("close") && !method.isSynthetic())
          .collect(Collectors.toUnmodifiableMap(Method::getName, method -> method));

  /** In an outcome's head, in place of a session: its records have their {@code counters}. */
  private static final int WITH_COUNTERS = 1;

  private static final AdminValues ARGUMENTS = new AdminValues(false);

  /**
   * These answers take heap by the number of queues, connections or messages, so only a few of each
   * kind are made at once, however many connections ask.
   */
  private static final Map<Class<?>, Semaphore> PERMITS =
      Map.of(
          QueuePage.class, new Semaphore(1, true),
          List.class, new Semaphore(1, true),
          MessagePage.class, new Semaphore(2, true),
          QueueInfo.class, new Semaphore(4, true),
          Overview.class, new Semaphore(4, true));

  private AdminCalls() {}

  public static FrameWriter request(Method method, Object[] arguments) {
    var request = new FrameWriter(Op.ADMIN, 0).putText(method.getName());
    Type[] types = method.getGenericParameterTypes();
    for (int i = 0; i < types.length; i++) {
      ARGUMENTS.write(request, types[i], arguments[i]);
    }
    return request.putFlag(true); // This client reads counters.
  }

  /** Makes the call that a request asks for, and returns the payload of its reply. */
  public static byte[] serve(Frame request, BrokerAdmin admin) {
    try {
      Method method = methodNamed(request.readText());
      Semaphore permits = PERMITS.get(method.getReturnType());
      if (permits == null) {
        return answer(method, request, admin);
      }
      permits.acquireUninterruptibly();
      try {
        return answer(method, request, admin);
      } finally {
        permits.release();
      }
    } catch (AdminException e) {
      return payloadOf(
          new FrameWriter(Op.REPLY, 0)
              .putFlag(false)
              .putChoice(e.reason())
              .putText(String.valueOf(e.getMessage())));
    }
  }

  private static byte[] answer(Method method, Frame request, BrokerAdmin admin) {
    Object[] arguments =
        Arrays.stream(method.getGenericParameterTypes())
            .map(type -> ARGUMENTS.read(request, type))
            .toArray();
    boolean withCounters = request.peekFlag();
    Object result = AdminValues.reflect(() -> method.invoke(admin, arguments));
    var outcome = new FrameWriter(Op.REPLY, withCounters ? WITH_COUNTERS : 0).putFlag(true);
    if (result != null) {
      new AdminValues(withCounters).write(outcome, method.getGenericReturnType(), result);
    }
    return payloadOf(outcome);
  }

  private static byte[] payloadOf(FrameWriter outcome) {
    return Arrays.copyOfRange(outcome.head(), Protocol.LENGTHS_BYTES, outcome.headLength());
  }

  private static Method methodNamed(String name) {
    Method method = METHODS.get(name);
    if (method == null) {
      throw new AdminException(
          AdminException.Reason.BAD_REQUEST,
          "This broker has no admin call "
              + Printable.quote(name)
              + ". It may be older than its client.");
    }
    return method;
  }

  /** Returns what a method returned, or throws what it threw. */
  public static @Nullable Object outcome(Method method, Frame reply) {
    var outcome = new Frame(reply.payload(), FrameWriter.NO_PAYLOAD);
    if (!outcome.readFlag()) {
      throw new AdminException(outcome.readChoice(AdminException.Reason.class), outcome.readText());
    }
    return method.getReturnType() == void.class
        ? null
        : new AdminValues(outcome.session() == WITH_COUNTERS)
            .read(outcome, method.getGenericReturnType());
  }
}
