package io.spillway.config;

import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a broker checks logins through JAAS.
 *
 * @param config null for the JVM's own configuration
 */
public record JaasSettings(
    String domain, @Nullable Path config, Duration timeout, Duration cacheTime) {
  /** Returns null if the broker does not use JAAS. */
  static @Nullable JaasSettings of(Settings given) {
    String domain = given.textOf(Setting.JAAS_DOMAIN);
    Path config = (Path) given.given(Setting.JAAS_CONFIG);
    if (domain != null) {
      if (!Rights.areGivenIn(given)) {
        throw new IllegalArgumentException(
            "With 'jaasDomain' and no rights, everybody in the directory could do everything. Give rights to its groups with roles.NAME.send, .consume, .view and .manage, or to all with rights.*.send and so on.");
      }
      var timeout = (Duration) given.valueOf(Setting.JAAS_TIMEOUT);
      var cacheTime = (Duration) given.valueOf(Setting.JAAS_CACHE_TIME);
      return new JaasSettings(domain, config, timeout, cacheTime);
    }
    if (config != null) { // The broker would be open, while its owner thought it closed.
      throw new IllegalArgumentException(
          "Setting 'jaasConfig' needs 'jaasDomain', the name of the entry to use in that file.");
    }
    return null;
  }
}
