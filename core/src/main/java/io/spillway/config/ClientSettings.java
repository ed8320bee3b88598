package io.spillway.config;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The settings of one factory's connections. {@link Setting} says what each means. */
public record ClientSettings(
    @Nullable String clientId,
    @Nullable String user,
    @Nullable String password,
    List<String> trustedPackages,
    boolean trustAllPackages,
    boolean nestedMapAndListEnabled,
    boolean alwaysSyncSend,
    ClientRedelivery redelivery) {

  public ClientSettings {
    trustedPackages = List.copyOf(trustedPackages);
  }

  /** Returns these settings with another login. */
  public ClientSettings withLogin(@Nullable String otherUser, @Nullable String otherPassword) {
    return new ClientSettings(
        clientId,
        otherUser,
        otherPassword,
        trustedPackages,
        trustAllPackages,
        nestedMapAndListEnabled,
        alwaysSyncSend,
        redelivery);
  }

  @Override
  public String toString() {
    return "ClientSettings[clientId=%s, user=%s, password=%s, trustedPackages=%s, trustAllPackages=%s]"
        .formatted(
            clientId, user, password == null ? null : "***", trustedPackages, trustAllPackages);
  }
}
