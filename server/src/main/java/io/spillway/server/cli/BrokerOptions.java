package io.spillway.server.cli;

import io.spillway.config.BrokerUrl;
import io.spillway.config.ClientSettings;
import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.remote.RemoteCluster;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say which broker to talk to, and as whom. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class BrokerOptions {
  @Option(
      names = "--url",
      paramLabel = "URL",
      defaultValue = "${env:SPILLWAY_URL:-tcp://127.0.0.1:61616}",
      description = "The broker. Default: SPILLWAY_URL, or else tcp://127.0.0.1:61616.")
  private String url;

  @Option(
      names = "--user",
      paramLabel = "NAME",
      defaultValue = "${env:SPILLWAY_USER}",
      description = "The user to log in as. Default: SPILLWAY_USER.")
  private @Nullable String user;

  @Option(
      names = "--password",
      arity = "0..1",
      interactive = true,
      paramLabel = "PASSWORD",
      description =
          "Without a value it is asked for. Default: SPILLWAY_PASSWORD, or the file that SPILLWAY_PASSWORD_FILE names.")
  private @Nullable String password;

  /** Whether the broker would live in this process, and keep nothing after it. */
  boolean losesMessagesAtExit() {
    BrokerUrl parsed = BrokerUrl.parse(url);
    return parsed.isEmbedded() && !parsed.settings().broker(parsed.name()).persistent();
  }

  SpillwayConnectionFactory factory() {
    var factory = new SpillwayConnectionFactory(url);
    factory.setUser(user);
    factory.setPassword(password != null ? password : passwordFromEnvironment());
    return factory;
  }

  /** Returns the calls that a server answers with or without a broker. */
  RemoteCluster server() {
    BrokerUrl parsed = BrokerUrl.parse(url);
    ClientSettings inUrl = parsed.settings().client();
    String given = password != null ? password : passwordFromEnvironment();
    return new RemoteCluster(
        parsed, user != null ? user : inUrl.user(), given != null ? given : inUrl.password());
  }

  private static @Nullable String passwordFromEnvironment() {
    String given = System.getenv("SPILLWAY_PASSWORD");
    String file = System.getenv("SPILLWAY_PASSWORD_FILE");
    return given == null && file != null ? new SecretFile(file).read() : given;
  }
}
