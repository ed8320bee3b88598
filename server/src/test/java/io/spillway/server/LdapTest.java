package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.config.TlsSettings;
import io.spillway.wire.Tls;
import jakarta.jms.Connection;
import jakarta.jms.JMSSecurityException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The manual's two LDAP configurations against a real OpenLDAP. */
@Tag("slow")
class LdapTest extends LoginFixture {
  private static final String JDK = "com.sun.security.auth.module.LdapLoginModule";
  private static final String ACTIVEMQ = "org.apache.activemq.jaas.LDAPLoginModule";

  private String settingsFor(String module, String url) throws IOException {
    String config =
        Stream.of(Files.readString(Path.of("../docs/guides/ldap.md")).split("```", -1))
            .filter(block -> block.startsWith("\nspillway {") && block.contains(module))
            .findFirst()
            .orElseThrow()
            .replace("ldaps://ldap.example.org", url)
            .replace("useSSL=true", "useSSL=" + url.startsWith("ldaps"));
    assertThat(config).doesNotContain("example.org");
    return jaas(config) + "&users.root=r&rights.root.roles=buyers";
  }

  @ParameterizedTest
  @ValueSource(strings = {JDK, ACTIVEMQ})
  void groupsAreRolesAndAnOutageStopsOnlyNewLogins(String module) throws Exception {
    var ldap = closeLater(new OpenLdap(directory.resolve("ldap"), null));
    ldap.prepare();
    ldap.addUser("ann", "a");
    ldap.addUser("admins", "x");
    ldap.addUser("sellers", "s");
    ldap.addGroup("sellers", "ann");
    ldap.addGroup("admins", "ann");
    ldap.addGroup("buyers", "admins");
    serve(settingsFor(module, ldap.url) + "&jaasTimeout=2m&jaasCacheTime=0");

    Connection ann = logIn("ann", "a");
    assertThat(reach(ann)).containsExactly("offers");
    assertThat(reach(logIn("admins", "x"))).containsExactly("orders");
    assertThat(reach(logIn("sellers", "s"))).as("a user named after a role").isEmpty();
    for (String wrong : List.of("ann:x", "ann:", "eve:a", "an*:a", "ann)(uid=*:a", "ann :a")) {
      String[] parts = wrong.split(":", -1);
      assertThatThrownBy(() -> logIn(parts[0], parts[1]))
          .as(wrong)
          .isInstanceOf(JMSSecurityException.class);
    }
    login = "ann:a";
    assertThat(depth("offers")).isEqualTo(1);
    ldap.removeGroup("admins");
    get("/api/overview").isRefused(403, "manage");

    ldap.close();
    assertThatThrownBy(() -> logIn("ann", "a"))
        .isNotInstanceOf(JMSSecurityException.class)
        .hasMessageContaining("login service is down");
    get("/api/overview").isRefused(503, "login service is down");
    assertThat(log()).contains("JAAS could not check the login of 'ann'");
    assertThat(reach(ann)).containsExactly("offers");
    assertThat(reach(logIn("root", "r"))).containsExactly("orders");
    expectErrorFrom(module);
  }

  @ParameterizedTest
  @ValueSource(strings = {JDK, ACTIVEMQ})
  void overLdapsTheDirectoryMustBeTrustedAndHaveItsName(String module) throws Exception {
    Path keys = KeyStores.generate(directory.resolve("directory"));
    var ldap = closeLater(new OpenLdap(directory.resolve("ldap"), keys));
    ldap.prepare();
    ldap.addUser("ann", "a");
    ldap.addGroup("sellers", "ann");
    String patience = "&jaasTimeout=2m&jaasCacheTime=0";
    start(settingsFor(module, ldap.secureUrl) + patience);
    assertThatThrownBy(() -> logIn("ann", "a")).hasMessageContaining("login service is down");

    SSLContext jdks = SSLContext.getDefault();
    closeLater(() -> SSLContext.setDefault(jdks));
    var trusted = new TlsSettings.Store("trustStore", keys, KeyStores.PASSWORD, null);
    SSLContext.setDefault(Tls.context(new TlsSettings(null, trusted)));
    assertThat(reach(logIn("ann", "a"))).containsExactly("offers");
    assertThatThrownBy(() -> logIn("ann", "x")).isInstanceOf(JMSSecurityException.class);

    listener.close();
    start(settingsFor(module, ldap.secureUrl.replace("localhost", "127.0.0.1")) + patience);
    assertThatThrownBy(() -> logIn("ann", "a")).hasMessageContaining("login service is down");
    expectErrorFrom(module);
  }

  /** ActiveMQ's module logs an error of its own when it cannot reach the server. */
  private void expectErrorFrom(String module) {
    if (module.equals(ACTIVEMQ)) {
      eventually().until(() -> log().contains("ERROR " + ACTIVEMQ));
      expectError(ACTIVEMQ);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {JDK, ACTIVEMQ})
  void aServerThatNeverAnswersIsGivenUp(String module) throws Exception {
    var silent = closeLater(new ServerSocket(0, 8, InetAddress.getLoopbackAddress()));
    silent.setSoTimeout((int) PATIENCE_MILLIS);
    start(settingsFor(module, "ldap://127.0.0.1:" + silent.getLocalPort()) + "&jaasTimeout=1s");

    assertThatThrownBy(() -> logIn("ann", "a")).hasMessageContaining("login service is down");

    try (Socket socket = silent.accept()) {
      socket.setSoTimeout((int) PATIENCE_MILLIS);
      socket.getInputStream().transferTo(OutputStream.nullOutputStream());
      assertThat(socket.getInputStream().read())
          .as("the module has closed its socket")
          .isEqualTo(-1);
    }
    expectErrorFrom(module);
  }
}
