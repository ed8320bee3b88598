package io.spillway.broker;

import io.spillway.config.JaasSettings;
import io.spillway.config.Printable;
import java.nio.file.Path;
import java.security.NoSuchAlgorithmException;
import java.security.URIParameter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;
import org.jspecify.annotations.Nullable;

/** The login modules of one entry in a {@code login.config}, read once and checked. Immutable. */
public final class JaasConfiguration extends Configuration {
  /**
   * The JDK's LDAP module gives its {@code authzIdentity} as the same kind of principal as the
   * user. No user's name can start with this mark, so nobody gets a role by being named after it.
   */
  static final String ROLE_MARK = "role=";

  private static final String JDK_LDAP = "com.sun.security.auth.module.LdapLoginModule";

  private final List<AppConfigurationEntry> modules;

  /** Throws {@link IllegalArgumentException} if no login could work. */
  JaasConfiguration(JaasSettings settings, ClassLoader loader) {
    this.modules = check(settings, loader).stream().map(it -> adapted(it, settings)).toList();
  }

  /** Returns the modules as they are written, if all can be loaded. */
  static List<AppConfigurationEntry> check(JaasSettings settings, ClassLoader loader) {
    List<AppConfigurationEntry> written = read(settings.config(), settings.domain());
    written.forEach(module -> checkPresent(module.getLoginModuleName(), loader));
    return written;
  }

  /**
   * Returns the modules of an entry, or throws {@link IllegalArgumentException}.
   *
   * @param file null for the JVM's own configuration
   */
  public static List<AppConfigurationEntry> read(@Nullable Path file, String domain) {
    String source =
        file == null
            ? "The JVM's JAAS configuration"
            : "The JAAS configuration " + Printable.quote(file.toString());
    AppConfigurationEntry[] entries;
    try {
      Configuration all =
          file == null
              ? getConfiguration()
              : getInstance("JavaLoginConfig", new URIParameter(file.toUri()));
      entries = all.getAppConfigurationEntry(domain);
    } catch (NoSuchAlgorithmException | SecurityException e) {
      throw new IllegalArgumentException(source + " cannot be read: " + reasonOf(e));
    }
    if (entries == null || entries.length == 0) {
      throw new IllegalArgumentException(
          "%s has no entry %s. Check jaasDomain and jaasConfig."
              .formatted(source, Printable.quote(domain)));
    }
    return Stream.of(entries).toList();
  }

  /** Leaves out the word that the parser found, which may be part of a password. */
  private static String reasonOf(Exception failure) {
    Throwable cause = failure.getCause() == null ? failure : failure.getCause();
    String message = String.valueOf(cause.getMessage()).replaceFirst("(?s), (found|read) .*", "");
    return Printable.escape(message.replaceAll("\\s+", " "));
  }

  private static void checkPresent(String module, ClassLoader loader) {
    try {
      Class.forName(module, false, loader);
    } catch (ClassNotFoundException | LinkageError e) {
      throw new IllegalArgumentException(
          "The login module %s cannot be loaded (%s). Put its jars on the class path."
              .formatted(Printable.quote(module), e.getClass().getSimpleName()),
          e);
    }
  }

  private static AppConfigurationEntry adapted(AppConfigurationEntry entry, JaasSettings settings) {
    String module = entry.getLoginModuleName();
    Map<String, Object> options = new HashMap<>(entry.getOptions());
    Path file = settings.config();
    if (module.equals(JDK_LDAP)) {
      // An interrupt ends a wait for an answer, but not one for a connection or a TLS handshake.
      long millis = Math.min(Integer.MAX_VALUE, settings.timeout().toMillis());
      options.putIfAbsent("com.sun.jndi.ldap.connect.timeout", Long.toString(millis));
      if (options.get("authzIdentity") instanceof String role && !role.startsWith("{")) {
        options.put("authzIdentity", ROLE_MARK + role);
      }
    } else if (file != null && module.startsWith("org.apache.activemq.")) {
      // In ActiveMQ these find their files beside login.config, through a system property.
      options.putIfAbsent("baseDir", String.valueOf(file.getParent()));
    }
    return new AppConfigurationEntry(module, entry.getControlFlag(), options);
  }

  @Override
  public AppConfigurationEntry[] getAppConfigurationEntry(String name) {
    return modules.toArray(AppConfigurationEntry[]::new);
  }
}
