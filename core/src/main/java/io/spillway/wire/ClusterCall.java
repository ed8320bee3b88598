package io.spillway.wire;

import io.spillway.admin.AdminException;
import io.spillway.admin.ClusterAdmin;
import io.spillway.admin.ReloadReport;
import io.spillway.config.Printable;
import io.spillway.link.AdminErrors;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@link ClusterAdmin}, with its login, on a connection of its own. A change is
 * answered with an empty text.
 *
 * @param name that of the method
 */
public record ClusterCall(
    @Nullable String user, @Nullable String password, String name, String argument) {
  /** "SPLC". The client begins with this, in place of {@link Protocol#MAGIC}. */
  public static final int MAGIC = 0x5350_4C43;

  public static final int MAX_REQUEST_BYTES = 2 << 10;
  public static final String STATUS = "status";
  public static final String TRANSFER = "transfer";
  public static final String ADD = "add";
  public static final String REMOVE = "remove";

  /** Concerns the one server that gets it, in a cluster or not, and is answered with a report. */
  public static final String RELOAD = "reload";

  private static final AdminValues VALUES = new AdminValues(0);

  /** Returns all that the client sends. */
  public byte[] toBytes() {
    var frame = new FrameWriter(Op.ADMIN, 0).putText(user).putText(password);
    frame.putText(name).putText(argument);
    if (frame.headLength() > MAX_REQUEST_BYTES) {
      throw new AdminException(
          AdminException.Reason.BAD_REQUEST,
          "The login and the argument may have " + MAX_REQUEST_BYTES + " bytes together.");
    }
    return ByteBuffer.allocate(Protocol.GREETING_BYTES + frame.headLength())
        .putInt(MAGIC)
        .putInt(Protocol.VERSION)
        .put(frame.head(), 0, frame.headLength())
        .array();
  }

  public static ClusterCall read(Frame request) {
    if (request.op() != Op.ADMIN) {
      throw request.unexpected();
    }
    return new ClusterCall(
        request.readTextOrNull(), request.readTextOrNull(), request.readText(), request.readText());
  }

  /** Logs in, makes the call, and returns the reply or the refusal. */
  public FrameWriter serve(Supplier<ClusterAdmin> login, Supplier<ReloadReport> reload) {
    try {
      if (name.equals(RELOAD)) {
        return replyWith(reload.get());
      }
      ClusterAdmin cluster = login.get();
      switch (name) {
        case STATUS -> {
          return replyWith(cluster.status());
        }
        case TRANSFER -> cluster.transfer(argument);
        case ADD -> cluster.add(argument);
        case REMOVE -> cluster.remove(argument);
        default ->
            throw new AdminException(
                AdminException.Reason.BAD_REQUEST,
                "This server has no cluster call " + Printable.quote(name) + ".");
      }
      return replyWith("");
    } catch (RuntimeException e) {
      AdminException refusal = AdminErrors.from(e);
      return new FrameWriter(Op.REPLY, 0)
          .putFlag(false)
          .putChoice(refusal.reason())
          .putText(String.valueOf(refusal.getMessage()));
    }
  }

  private static FrameWriter replyWith(Object result) {
    var reply = new FrameWriter(Op.REPLY, 0).putFlag(true);
    VALUES.write(reply, result);
    return reply;
  }

  /** Returns the status or the report in a reply, or throws the refusal in it. */
  public static <T> T result(Frame reply, Class<T> type) {
    if (!reply.readFlag()) {
      throw new AdminException(reply.readChoice(AdminException.Reason.class), reply.readText());
    }
    return type.cast(VALUES.read(reply, type));
  }

  @Override
  public String toString() {
    return name + " " + argument;
  }
}
