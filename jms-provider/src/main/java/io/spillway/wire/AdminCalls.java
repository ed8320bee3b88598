package io.spillway.wire;

import io.spillway.admin.AdminException;
import io.spillway.admin.BrokerAdmin;
import io.spillway.config.Printable;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Map;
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

  private AdminCalls() {}

  public static FrameWriter request(Method method, Object[] arguments) {
    var request = new FrameWriter(Op.ADMIN, 0).putText(method.getName());
    Type[] types = method.getGenericParameterTypes();
    for (int i = 0; i < types.length; i++) {
      AdminValues.write(request, types[i], arguments[i]);
    }
    return request;
  }

  /** Makes the call that a request asks for, and returns the payload of its reply. */
  public static byte[] serve(Frame request, BrokerAdmin admin) {
    var outcome = new FrameWriter(Op.REPLY, 0);
    try {
      Method method = methodNamed(request.readText());
      Object[] arguments =
          Arrays.stream(method.getGenericParameterTypes())
              .map(type -> AdminValues.read(request, type))
              .toArray();
      Object result = AdminValues.reflect(() -> method.invoke(admin, arguments));
      outcome.putFlag(true);
      if (result != null) {
        AdminValues.write(outcome, method.getGenericReturnType(), result);
      }
    } catch (AdminException e) {
      outcome.putFlag(false).putChoice(e.reason()).putText(String.valueOf(e.getMessage()));
    }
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
        : AdminValues.read(outcome, method.getGenericReturnType());
  }
}
