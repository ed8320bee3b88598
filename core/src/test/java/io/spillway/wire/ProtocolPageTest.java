package io.spillway.wire;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.spillway.admin.BrokerAdmin;
import io.spillway.config.AckSync;
import io.spillway.link.BrokerException;
import io.spillway.link.PrefetchConsumer;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the numbers on the wire to those in the manual, so that none changes by accident. */
class ProtocolPageTest {
  private static String page() throws IOException {
    return Files.readString(Path.of("../docs/internals/protocol.md"));
  }

  @Test
  void eachFrameHasItsDocumentedCode() throws IOException {
    assertThat(page())
        .contains(
            Stream.of(Op.values()).map(op -> "| " + op.code() + " | `" + op + "` |").toList());
  }

  @Test
  void eachAdminValueHasItsDocumentedParts() throws IOException {
    List<String> rows = new ArrayList<>();
    for (JavaClass each : new ClassFileImporter().importPackagesOf(BrokerAdmin.class)) {
      Class<?> type = each.reflect();
      if (type.isRecord()) {
        rows.add(
            Stream.of(type.getRecordComponents())
                .map(RecordComponent::getName)
                .collect(Collectors.joining(", ", type.getSimpleName() + "` | ", " |")));
      } else if (type.isEnum()) {
        rows.add(
            Stream.of(type.getEnumConstants())
                .map(String::valueOf)
                .collect(Collectors.joining("`, `", type.getSimpleName() + "` | `", "` |")));
      }
    }
    assertThat(page()).contains(rows);
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        Address.Kind.class,
        SessionLink.Mode.class,
        SessionLink.Acknowledgement.class,
        PrefetchConsumer.Want.class,
        AckSync.class,
        BrokerException.Reason.class
      })
  void eachChoiceHasItsDocumentedPlaces(Class<? extends Enum<?>> choice) throws IOException {
    assertThat(page())
        .contains(
            Stream.of(choice.getEnumConstants())
                .map(Enum::name)
                .collect(Collectors.joining("`, `", "| `", "` |")));
  }
}
