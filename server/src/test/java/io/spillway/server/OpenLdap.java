package io.spillway.server;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.Hashtable;
import java.util.Map;
import java.util.stream.Stream;
import javax.naming.Context;
import javax.naming.NamingException;
import javax.naming.directory.BasicAttribute;
import javax.naming.directory.BasicAttributes;
import javax.naming.directory.DirContext;
import javax.naming.directory.InitialDirContext;
import org.jspecify.annotations.Nullable;

/** Debian's slapd on loopback. It is found on the PATH, whether installed or only unpacked. */
final class OpenLdap implements AutoCloseable {
  static final String BASE = "dc=example,dc=org";
  static final String MANAGER = "cn=manager," + BASE;

  final String url = "ldap://127.0.0.1:" + HttpFixture.freePort();
  final String secureUrl = "ldaps://localhost:" + HttpFixture.freePort();
  private final Process process;

  /** It listens at {@link #secureUrl} only if it is given a store from {@link KeyStores}. */
  OpenLdap(Path directory, @Nullable Path keys) throws IOException, GeneralSecurityException {
    Path slapd =
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .map(each -> Path.of(each, "slapd"))
            .filter(Files::isExecutable)
            .findFirst()
            .orElseThrow(() -> new IllegalStateException("There is no slapd on the PATH."))
            .toRealPath();
    Path root = slapd.resolve("../../..").normalize();
    // With bind_anon_dn, as in Active Directory, an empty password binds for any name.
    String config =
        """
        include %1$s/etc/ldap/schema/core.schema
        include %1$s/etc/ldap/schema/cosine.schema
        include %1$s/etc/ldap/schema/inetorgperson.schema
        modulepath %1$s/usr/lib/ldap
        moduleload back_mdb
        moduleload memberof
        allow bind_anon_dn
        database mdb
        dbnosync
        directory %2$s
        suffix %3$s
        rootdn %4$s
        rootpw manager
        overlay memberof
        """
            .formatted(root, Files.createDirectories(directory), BASE, MANAGER);
    String tls = keys == null ? "" : tlsConfig(KeyStores.load(keys), directory);
    String urls = keys == null ? url : url + " " + secureUrl.replace("localhost", "127.0.0.1");
    Path file = Files.writeString(directory.resolve("slapd.conf"), tls + config);
    var command =
        new ProcessBuilder(slapd.toString(), "-d", "0", "-h", urls, "-f", file.toString());
    try (Stream<Path> libraries = Files.list(root.resolve("usr/lib"))) {
      Stream<String> own = libraries.map(Path::toString).filter(it -> it.contains("-linux-"));
      command.environment().put("LD_LIBRARY_PATH", own.collect(joining(":")));
    }
    process = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  private static String tlsConfig(KeyStore store, Path directory)
      throws IOException, GeneralSecurityException {
    byte[] certificate = store.getCertificate(KeyStores.ALIAS).getEncoded();
    byte[] key = store.getKey(KeyStores.ALIAS, KeyStores.PASSWORD.toCharArray()).getEncoded();
    return "TLSCertificateFile %s\nTLSCertificateKeyFile %s\n"
        .formatted(
            writePem(directory.resolve("certificate.pem"), "CERTIFICATE", certificate),
            writePem(directory.resolve("key.pem"), "PRIVATE KEY", key));
  }

  private static Path writePem(Path file, String kind, byte[] bytes) throws IOException {
    String text = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(bytes);
    return Files.writeString(
        file, "-----BEGIN " + kind + "-----\n" + text + "\n-----END " + kind + "-----\n");
  }

  /** Waits for the server, and adds the entries above the users and groups. */
  void prepare() throws NamingException {
    RemoteFixture.eventually()
        .failFast("slapd has ended", () -> !process.isAlive())
        .ignoreExceptions()
        .untilAsserted(() -> connect().close());
    add(BASE, "domain", Map.of());
    add("ou=people," + BASE, "organizationalUnit", Map.of());
    add("ou=groups," + BASE, "organizationalUnit", Map.of());
  }

  void addUser(String name, String password) throws NamingException {
    add(dnOf(name), "inetOrgPerson", Map.of("cn", name, "sn", name, "userPassword", password));
  }

  void addGroup(String name, String member) throws NamingException {
    add("cn=" + name + ",ou=groups," + BASE, "groupOfNames", Map.of("member", dnOf(member)));
  }

  void removeGroup(String name) throws NamingException {
    DirContext context = connect();
    try {
      context.destroySubcontext("cn=" + name + ",ou=groups," + BASE);
    } finally {
      context.close();
    }
  }

  private static String dnOf(String user) {
    return "uid=" + user + ",ou=people," + BASE;
  }

  private void add(String dn, String objectClass, Map<String, String> values)
      throws NamingException {
    var attributes = new BasicAttributes(true);
    attributes.put(new BasicAttribute("objectClass", objectClass));
    values.forEach(attributes::put);
    DirContext context = connect();
    try {
      context.createSubcontext(dn, attributes).close();
    } finally {
      context.close();
    }
  }

  @SuppressWarnings("JdkObsolete") // JNDI takes a Hashtable.
  private DirContext connect() throws NamingException {
    return new InitialDirContext(
        new Hashtable<>(
            Map.of(
                Context.INITIAL_CONTEXT_FACTORY,
                "com.sun.jndi.ldap.LdapCtxFactory",
                Context.PROVIDER_URL,
                url,
                Context.SECURITY_PRINCIPAL,
                MANAGER,
                Context.SECURITY_CREDENTIALS,
                "manager")));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
