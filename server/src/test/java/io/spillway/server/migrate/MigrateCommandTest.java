package io.spillway.server.migrate;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.server.cli.InProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MigrateCommandTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --from=D/jndi --jars=D/lib q                                       | 2 | --to
          --from=D/jndi --jars=D/lib --to=shop q                             | 2 | malformed
          --from=D/jndi --jars=D/lib --to=vm://a?persistent=false q          | 2 | would lose
          --from=D/jndi --jars=D/lib --to=vm://a --batch=0 q                 | 2 | --batch
          --from=D/jndi --jars=D/lib --to=vm://a --rename=p=r q              | 2 | --rename
          --from=D/jndi --jars=D/lib --to=vm://a                             | 2 | --all
          --from=D/jndi --jars=D/lib --to=vm://a --all q                     | 2 | not both
          --from=D/jndi --jars=D/lib --to=vm://a --all --selector=a=1        | 2 | --selector
          --from=D/jndi --jars=D/lib --dry-run --follow q                    | 2 | --follow
          --from=D/jndi --jars=D/nothing --dry-run q                         | 1 | Cannot read the jars
          --from=D/jndi --jars=D/empty --dry-run q                           | 1 | no jar
          --from=D/nothing --jars=D/lib --dry-run q                          | 1 | Cannot read the JNDI file
          --from=D/empty --jars=D/lib --dry-run q                            | 1 | java.naming.factory.initial
          --from=D/jndi --jars=D/lib --dry-run q                             | 1 | com.acme.Missing
          """)
  void aMistakeIsNamedWithoutAStackTrace(String arguments, int status, String cause)
      throws IOException {
    Files.writeString(
        directory.resolve("jndi"), "\uFEFFjava.naming.factory.initial=com.acme.Missing \r\n");
    Files.createFile(directory.resolve("empty"));
    Files.createFile(Files.createDirectory(directory.resolve("lib")).resolve("client.jar"));

    InProcess result =
        InProcess.run(
            Stream.of(("migrate " + arguments).split(" "))
                .map(word -> word.replace("D/", directory + "/"))
                .toArray(String[]::new));

    assertThat(result.err().lines().findFirst().orElseThrow()).contains(cause);
    assertThat(result.err()).doesNotContain("\tat ");
    assertThat(result.exitCode()).isEqualTo(status);
  }
}
