package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Key;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A listener that no client could connect to does not start. */
@Tag("slow")
class ListenerKeysTest extends RemoteFixture {
  private static final String PASSWORD = "store-secret";

  @TempDir static Path keys;

  @BeforeAll
  static void makeStores() throws Exception {
    KeyStore good = generate("good", "-keyalg", "EC");
    KeyStore expired = generate("expired", "-keyalg", "EC", "-startdate", "-100d");
    generate("early", "-keyalg", "EC", "-startdate", "+1d");
    generate("for-clients", "-keyalg", "EC", "-ext", "EKU=clientAuth");
    Key key = good.getKey("key", PASSWORD.toCharArray());
    var chain = good.getCertificateChain("key");
    char[] password = PASSWORD.toCharArray();

    write("certificate-only", store -> store.setCertificateEntry("ca", chain[0]));
    write("own-password", store -> store.setKeyEntry("key", key, "other".toCharArray(), chain));
    write(
        "mismatched",
        store -> store.setKeyEntry("key", expired.getKey("key", password), password, chain));
    write(
        "secret-only",
        store -> store.setKeyEntry("aes", new SecretKeySpec(new byte[16], "AES"), password, null));
    Files.writeString(keys.resolve("pem"), "-----BEGIN CERTIFICATE-----\nAAAA\n");
  }

  private static KeyStore generate(String name, String... options) throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of("-J-XX:TieredStopAtLevel=1", "-genkeypair", "-alias", "key"));
    command.addAll(List.of("-dname", "CN=" + name, "-validity", "90", "-storepass", PASSWORD));
    command.addAll(List.of("-keystore", keys.resolve(name).toString()));
    command.addAll(List.of(options));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    return KeyStore.getInstance(keys.resolve(name).toFile(), PASSWORD.toCharArray());
  }

  private interface Contents {
    void addTo(KeyStore store) throws Exception;
  }

  private static void write(String name, Contents contents) throws Exception {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    contents.addTo(store);
    try (OutputStream out = Files.newOutputStream(keys.resolve(name))) {
      store.store(out, PASSWORD.toCharArray());
    }
  }

  private static String store(String key, String name) {
    return "&" + key + "=" + keys.resolve(name) + "&" + key + "Password=" + PASSWORD;
  }

  private void assertRefused(String settings, String... words) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> start(settings))
        .withMessageContainingAll(words)
        .withMessageNotContaining(PASSWORD);
    assertThat(directory.resolve("data")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource({
    "certificate-only, no private key",
    "secret-only, no private key",
    "expired, expired on",
    "early, not valid until",
    "for-clients, serverAuth",
    "own-password, a password of its own",
    "mismatched, handshake",
    "pem, PKCS #12",
    "missing, no such file"
  })
  void aKeyStoreThatCannotServeIsRefusedWithTheCause(String name, String cause) {
    assertRefused(store("keyStore", name), "keyStore", name, cause);
  }

  @Test
  void aWrongOrMissingPasswordIsNamed() {
    assertRefused(store("keyStore", "good") + "-wrong", "keyStorePassword is wrong");
    assertRefused("keyStore=" + keys.resolve("good"), "keyStorePassword");
  }

  @ParameterizedTest
  @CsvSource({"secret-only, no certificate", "expired, expired on", "early, not valid until"})
  void aTrustStoreWithNothingToTrustIsRefused(String name, String cause) {
    assertRefused(
        store("keyStore", "good") + store("trustStore", name) + "&clientCertificates=required",
        "trustStore",
        cause);
  }

  @Test
  void halfOfATlsSetupDoesNotListenInTheClear() {
    assertRefused(store("trustStore", "good"), "'trustStore'", "keyStore");
    assertRefused("keyStorePassword=" + PASSWORD, "'keyStorePassword'", "keyStore");
  }

  @Test
  void soundStoresAreTaken() {
    start(
        store("keyStore", "good")
            + store("trustStore", "certificate-only")
            + "&clientCertificates=required");

    assertThat(listener.url()).startsWith("ssl://");
  }
}
