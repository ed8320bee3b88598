package io.spillway.server.convert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.server.runtime.Server;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSSecurityRuntimeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What becomes of groups, and of login.config. */
class ConvertedLoginsTest {
  private static final String CLASSIC =
      """
      <beans><broker><plugins>
        <jaasAuthenticationPlugin configuration="shop"/>
        <authorizationPlugin><map><authorizationMap><authorizationEntries>
          <authorizationEntry queue="offers" read="sellers" write="sellers" admin="admins"/>
          <authorizationEntry topic="offers" read="sellers" write="sellers" admin="admins"/>
        </authorizationEntries></authorizationMap></map></authorizationPlugin>
      </plugins></broker></beans>""";
  private static final String ARTEMIS =
      """
      <core><security-settings>
        <security-setting match="#"><permission type="send" roles="apps"/></security-setting>
        <role-mapping from="staff" to="apps"/>
      </security-settings></core>""";

  @TempDir Path directory;

  private Path write(String name, String text) throws IOException {
    return Files.writeString(directory.resolve(name), text);
  }

  @Test
  void classicsLoginModulesGoOnWorking() throws Exception {
    write("users", "ann=a");
    write("groups", "sellers=ann");
    write(
        "login.config",
        """
        shop { org.apache.activemq.jaas.PropertiesLoginModule required
          org.apache.activemq.jaas.properties.user="users"
          org.apache.activemq.jaas.properties.group="groups"; };""");
    var converted = Converted.of(directory, CLASSIC);

    try (Server server = converted.start();
        var factory = new SpillwayConnectionFactory(server.endpoint().toString());
        JMSContext ann = factory.createContext("ann", "a")) {
      ann.createProducer().send(ann.createQueue("offers"), "yes");
      assertThatThrownBy(() -> ann.createProducer().send(ann.createQueue("other"), "no"))
          .isInstanceOf(JMSSecurityRuntimeException.class);
      assertThatThrownBy(factory::createContext).isInstanceOf(JMSSecurityRuntimeException.class);
    }
  }

  @Test
  void aKnownUserKeepsWhatOnlyItsGroupsTogetherAllow() throws Exception {
    Path users = write("users", "ann=a");
    Path groups = write("groups", "sellers=ann\nadmins=ann");

    var converted = Converted.of(directory, CLASSIC, "--users=" + users, "--groups=" + groups);

    assertThat(converted.settings())
        .containsEntry("rights.ann.roles", "admins, sellers")
        .containsEntry("rights.ann.manage", "offers")
        .doesNotContainKeys("roles.admins.manage", "rights.ann.send", "jaasDomain");
    assertThat(converted.left()).doesNotContain("'manage'");
  }

  @Test
  void loginsWithNoAuthorizationKeepEveryRight() throws Exception {
    write("login.config", "shop { a.LDAPLoginModule required; };");
    String open = CLASSIC.replaceFirst("(?s)<authorizationPlugin>.*</authorizationPlugin>", "");

    assertThat(Converted.of(directory, open).settings())
        .containsEntry("jaasDomain", "shop")
        .containsEntry("rights.*.send", ">")
        .containsEntry("rights.*.consume", ">")
        .containsEntry("rights.*.manage", ">");
  }

  @Test
  void artemissLoginConfigIsKeptUnlessItLetsGuestsIn() throws Exception {
    write("login.config", "activemq { a.LDAPLoginModule required; };");
    assertThat(Converted.of(directory, ARTEMIS).settings())
        .containsEntry("jaasDomain", "activemq")
        .containsEntry("roles.apps.send", ">")
        .containsEntry("roles.staff.send", ">");

    write("login.config", "activemq { a.GuestLoginModule sufficient; };");
    var converted = Converted.of(directory, ARTEMIS);
    assertThat(converted.settings()).doesNotContainKeys("jaasDomain", "roles.apps.send");
    assertThat(converted.left()).contains("without a password");
  }
}
