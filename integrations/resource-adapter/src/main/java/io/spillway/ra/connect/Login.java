package io.spillway.ra.connect;

import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A broker, and who connects to it. Connections with equal logins are interchangeable.
 *
 * @param options the client's, from {@link ActiveMqProperties}
 */
public record Login(
    String url,
    @Nullable String user,
    @Nullable String password,
    @Nullable String clientId,
    Map<String, String> options) {

  private static final String EMBEDDED = "vm:";

  /** Tells whether both see the same XA branches. A key store may name the user too. */
  public boolean isSameUser(Login other) {
    return url.equals(other.url)
        && Objects.equals(user, other.user)
        && Objects.equals(options.get("keyStore"), other.options.get("keyStore"));
  }

  Login withOptions(Map<String, String> others) {
    return new Login(url, user, password, clientId, Map.copyOf(others));
  }

  public boolean isEmbedded() {
    return url.regionMatches(true, 0, EMBEDDED, 0, EMBEDDED.length());
  }

  public Login as(@Nullable String otherUser, @Nullable String otherPassword) {
    return new Login(url, otherUser, otherPassword, clientId, options);
  }

  public Login withClientId(@Nullable String id) {
    return new Login(url, user, password, id, options);
  }

  /** Leaves out the URL as well as the password, since a URL may hold passwords too. */
  @Override
  public String toString() {
    return "Login[user=" + user + ", clientId=" + clientId + "]";
  }
}
