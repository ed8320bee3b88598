package io.spillway.server.cli;

import io.spillway.config.Setting;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The arguments of a command that takes a server's settings. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class SettingsOptions {
  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  @Parameters(arity = "0..1", paramLabel = "FILE", description = "A .properties file of settings.")
  private @Nullable Path file;

  @Option(names = "--config", paramLabel = "FILE", description = "The same, as a flag.")
  private @Nullable Path config;

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Any setting, as in the file.")
  private Map<String, String> assignments = new LinkedHashMap<>();

  SettingsSources sources() {
    Map<String, String> flags = new LinkedHashMap<>(assignments);
    for (Setting setting : Flags.settings()) {
      OptionSpec flag = command.findOption(Flags.flagOf(setting));
      if (flag != null && flag.<Object>getValue() instanceof String value) {
        flags.remove(setting.key()); // So that it comes after every --set.
        flags.put(setting.key(), value);
      }
    }
    // The command's hook closes the ports before the broker, and the broker's would race with it.
    flags.put(Setting.CLOSE_AT_EXIT.key(), "false");
    List<Path> files = Stream.of(file, config).filter(Objects::nonNull).toList();
    return new SettingsSources(files, System.getenv(), flags);
  }

  /**
   * As a command's {@code modelTransformer}, adds a flag for each setting but the secrets, since
   * every user can read a command line.
   */
  static final class Flags implements CommandLine.IModelTransformer {
    static List<Setting> settings() {
      return Stream.of(Setting.values())
          .filter(setting -> SettingsSources.appliesToServer(setting.scope()))
          .filter(setting -> !setting.isSecret() && !setting.key().contains("."))
          .toList();
    }

    static String flagOf(Setting setting) {
      return setting == Setting.DATA_DIR
          ? "--data"
          : "--" + setting.key().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
    }

    @Override
    public CommandSpec transform(CommandSpec command) {
      for (Setting setting : settings()) {
        String byDefault = setting.defaultText().replace("NAME", StartCommand.BROKER_NAME);
        command.addOption(
            OptionSpec.builder(flagOf(setting))
                .type(String.class)
                .paramLabel("VALUE")
                .description(setting.meaning() + " Default: " + byDefault + ".")
                .build());
      }
      return command;
    }
  }
}
