package io.spillway.ra.connect;

import org.jspecify.annotations.Nullable;

/** A broker, and who connects to it. Connections with equal logins are interchangeable. */
public record Login(
    String url, @Nullable String user, @Nullable String password, @Nullable String clientId) {

  private static final String EMBEDDED = "vm:";

  public boolean isEmbedded() {
    return url.regionMatches(true, 0, EMBEDDED, 0, EMBEDDED.length());
  }

  public Login as(@Nullable String otherUser, @Nullable String otherPassword) {
    return new Login(url, otherUser, otherPassword, clientId);
  }

  public Login withClientId(@Nullable String id) {
    return new Login(url, user, password, id);
  }

  /** Leaves out the URL as well as the password, since a URL may hold passwords too. */
  @Override
  public String toString() {
    return "Login[user=" + user + ", clientId=" + clientId + "]";
  }
}
