package io.spillway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.server.cli.InProcess;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Roles that the settings give. */
class RolesTest extends LoginFixture {
  @Test
  void aUserHasItsOwnRightsAndThoseOfItsRoles() throws Exception {
    start(
        ROLES
            + "&users.ann=a&users.sellers=s&allowAnonymous=true"
            + "&rights.ann.roles=sellers&rights.ann.send=own&rights.*.roles=buyers");

    assertThat(reach(logIn("ann", "a"))).containsExactly("offers", "orders", "own");
    assertThat(reach(logIn("sellers", "s"))).containsExactly("orders");
    assertThat(reach(logIn(null, null))).containsExactly("orders");
  }

  @Test
  void aRoleThatNobodyHasLeavesEverybodyWithoutRights() throws Exception {
    start(ROLES);

    assertThat(reach(logIn(null, null))).isEmpty();
  }

  @Test
  void theUserCommandGivesRolesAndRemovesThemWithTheUser() throws Exception {
    Path file =
        Files.writeString(directory.resolve("s.properties"), "roles.sellers.send = offers\n");
    String config = "--config=" + file;
    InputStream realIn = System.in;
    System.setIn(new ByteArrayInputStream("secret\n".getBytes(UTF_8)));
    try {
      assertThat(InProcess.run("user", "add", "ann", config, "--roles=sellers").exitCode())
          .isZero();
    } finally {
      System.setIn(realIn);
    }
    assertThat(InProcess.run("user", "list", config).out())
        .contains("roles.sellers.send = offers", "rights.ann.roles = sellers");

    assertThat(InProcess.run("user", "remove", "ann", config).exitCode()).isZero();
    assertThat(Files.readString(file)).contains("roles.sellers.send").doesNotContain("ann");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          users.ann=a&rights.ann.roles=Sellers   | does not exist. The nearest one is 'sellers'.
          users.ann=a&rights.ann.roles=x         | gives the role 'x', which does not exist
          users.ann=a&rights.bob.roles=sellers   | is for a user who does not exist
          roles.*.send=a                         | names no role
          roles.sellers.sned=a                   | is 'roles.NAME.send'
          jaasConfig=login.config                | needs 'jaasDomain'
          jaasDomain=a&jaasConfig=no-such.config | no-such.config' cannot be read
          """)
  void aMistakeStopsTheStart(String settings, String cause) {
    assertThatThrownBy(() -> start(ROLES + "&" + settings)).hasMessageContaining(cause);
    assertThat(directory.resolve("data")).doesNotExist();
  }
}
