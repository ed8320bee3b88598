package io.spillway.link;

import io.spillway.admin.BrokerAdmin;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A way to one broker. It is safe for several threads. */
public interface Connector extends AutoCloseable {
  /**
   * Opens a connection, starting an embedded broker if this is its first.
   *
   * @param onFailure told at most once, on any thread, if the link breaks for good; must not block
   */
  BrokerLink connect(
      @Nullable String user, @Nullable String password, Consumer<BrokerException> onFailure);

  /** Opens a short-lived connection, to finish XA work after a close. It starts no broker. */
  default BrokerLink reconnect(@Nullable String user, @Nullable String password) {
    return connect(user, password, failure -> {});
  }

  /** Logs in to the admin interface. An embedded broker runs at least until that is closed. */
  BrokerAdmin admin(@Nullable String user, @Nullable String password);

  /** Lets go of the broker. An embedded one closes once its connectors and connections all have. */
  @Override
  void close();
}
