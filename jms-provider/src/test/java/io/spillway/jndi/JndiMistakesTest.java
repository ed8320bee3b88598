package io.spillway.jndi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.spillway.jms.SpillwayConnectionFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Hashtable;
import java.util.Map;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import javax.naming.InitialContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real {@code jndi.properties} files, which the JDK finds on the class path and reads first. */
class JndiMistakesTest {
  private static final String FACTORY_CLASS = SpillwayInitialContextFactory.class.getName();
  private static final String HEAD = "java.naming.factory.initial = " + FACTORY_CLASS + "\n";

  @TempDir Path classPath;

  @SuppressWarnings("JdkObsolete") // JNDI takes nothing else.
  private Context context(String file, Map<String, String> fromTheProgram) throws Exception {
    Files.writeString(classPath.resolve("jndi.properties"), file);
    ClassLoader usual = Thread.currentThread().getContextClassLoader();
    try (var loader = new URLClassLoader(new URL[] {classPath.toUri().toURL()}, usual)) {
      Thread.currentThread().setContextClassLoader(loader);
      return new InitialContext(new Hashtable<>(fromTheProgram));
    } finally {
      Thread.currentThread().setContextClassLoader(usual);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      quoteCharacter = '§',
      textBlock =
          """
          password = pa\\ss                               ¦ Line 2      ¦ backslash
          dataDir = shop\\data                            ¦ Line 2      ¦ backslash
          note = C:\\\\logs\\|users.shop = secret           ¦ Line 2      ¦ join
          password = "secret"                            ¦ Line 2      ¦ quotes
          queue.a = orders # live                        ¦ Line 2      ¦ comment
          queue.a = one|queue.a = two                    ¦ Line 3      ¦ line 2
          java.naming.provider.URL = vm://a              ¦ provider.URL ¦ provider.url
          java.naming.security.principle = ann           ¦ principle   ¦ principal
          broker.url = vm://a                            ¦ broker.url  ¦ brokerURL
          endpoint = tcp://a:1                           ¦ endpoint    ¦ provider.url
          username = ann                                 ¦ username    ¦ 'user'
          user.ann = secret                              ¦ user.ann    ¦ users.NAME
          Queue.a = orders                               ¦ Queue.a     ¦ queue.NAME
          connection.connectionfactory.clientID = shop   ¦ clientID    ¦ 'ConnectionFactory'
          connectionFactoryNames = A; jms/Shop           ¦ Names       ¦ commas
          user = ann|userName = bob                      ¦ userName    ¦ another value
          """)
  void aMistakeIsRefusedWithItsPlaceAndCause(String lines, String place, String cause) {
    assertThatExceptionOfType(ConfigurationException.class)
        .isThrownBy(() -> context(HEAD + lines.replace('|', '\n'), Map.of()))
        .withMessageContainingAll(place, cause)
        .withMessageNotContaining("secret");
  }

  @Test
  void aFrameworksEntriesAreNotChecked() throws Exception {
    Context jndi =
        context(HEAD + "brokerURL = vm://a\ntransport.jms.Log = \"C:\\logs\" # größe", Map.of());

    assertThat(jndi.lookup("ConnectionFactory")).hasToString("SpillwayConnectionFactory[vm://a]");
  }

  @Test
  void anotherProvidersFileIsNotChecked() throws Exception {
    Context jndi =
        context(
            "[ldap]\njava.naming.factory.initial = other.Factory\njava.naming.provider.url = ldap:\\x",
            Map.of(Context.INITIAL_CONTEXT_FACTORY, FACTORY_CLASS, Context.PROVIDER_URL, "vm://a"));

    assertThat(((SpillwayConnectionFactory) jndi.lookup("ConnectionFactory")).getBrokerURL())
        .isEqualTo("vm://a");
  }

  @Test
  void besideAServerABrokersSettingsAreForTheEmbeddedOne() throws Exception {
    Context jndi =
        context(
            HEAD + "brokerURL=vm://a\nconnectionFactory.far=tcp://h:1\nmaxBytes=1GB\nuser=ann",
            Map.of());

    assertThat(jndi.lookup("ConnectionFactory").toString()).contains("maxBytes=1GB");
    assertThat(jndi.lookup("far")).hasToString("SpillwayConnectionFactory[tcp://h:1?user=ann]");
  }
}
