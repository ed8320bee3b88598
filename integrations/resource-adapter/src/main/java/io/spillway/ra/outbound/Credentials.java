package io.spillway.ra.outbound;

import jakarta.resource.spi.ConnectionRequestInfo;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** The user that an application has asked to connect as, or none for the factory's own. */
record Credentials(@Nullable String user, @Nullable String password)
    implements ConnectionRequestInfo, Serializable {
  static final Credentials DEFAULT = new Credentials(null, null);

  @Override
  public String toString() {
    return "Credentials[user=" + user + "]";
  }
}
