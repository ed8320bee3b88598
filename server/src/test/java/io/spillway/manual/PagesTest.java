package io.spillway.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Checks that what the Markdown files refer to exists. */
class PagesTest {
  private static final Pattern LINK = Pattern.compile("]\\((?!\\w+:)([^)#]*)(?:#([^)]*))?\\)");

  /** A code block that says which file it is quoted from. {@code // ...} marks a gap. */
  private static final Pattern EXCERPT =
      Pattern.compile("(?s)<!-- from (\\S+) -->\n```\\w*\n(.*?)```");

  /** A class in backticks, with or without one of its members. */
  private static final Pattern CLASS_NAME =
      Pattern.compile("`(?!JMS)([A-Z][a-z]\\w*)(?:[.#](\\w+))?`");

  private static final Pattern DECLARATION =
      Pattern.compile("(?m)^[\\w @]*\\b(?:class|interface|enum|record) ([A-Z]\\w*)");
  private static final Pattern FOREIGN_IMPORT =
      Pattern.compile("(?m)^import (?!io\\.spillway)[a-z0-9.]+([A-Z]\\w*);");

  @Test
  void everyRelativeLinkAndAnchorResolves() throws IOException {
    List<String> broken = new ArrayList<>();
    for (Page page : pages(Page.ROOT)) {
      for (MatchResult link : find(LINK, page.prose())) {
        Path target = target(page, link);
        String anchor = link.group(2);
        if (!Files.exists(target)
            || (anchor != null && !Page.read(target.toString()).anchors().contains(anchor))) {
          broken.add(page + ": " + link.group());
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void theIndexListsEveryPage() throws IOException {
    Page index = Page.read("docs/README.md");
    List<Path> listed =
        find(LINK, index.prose()).stream().map(link -> target(index, link)).toList();

    assertThat(pages(Page.ROOT.resolve("docs")))
        .filteredOn(page -> !page.equals(index) && !listed.contains(page.file()))
        .isEmpty();
  }

  @Test
  void everyExcerptMatchesItsSource() throws IOException {
    for (Page page : pages(Page.ROOT)) {
      for (MatchResult excerpt : find(EXCERPT, page.text())) {
        String source = Files.readString(Page.ROOT.resolve(excerpt.group(1)));
        assertThat(withoutLayout(source))
            .as("%s quotes %s", page, excerpt.group(1))
            .containsSubsequence(withoutLayout(excerpt.group(2)).split("//\\.\\.\\."));
      }
    }
  }

  @Test
  void everyClassOnTheInternalsPagesExists() throws IOException {
    Map<String, String> sources = sourcesByClassName();
    List<Page> pages = new ArrayList<>(pages(Page.ROOT.resolve("docs/internals")));
    pages.add(Page.read("CONTRIBUTING.md"));
    List<String> unknown = new ArrayList<>();
    for (Page page : pages) {
      for (MatchResult name : find(CLASS_NAME, page.prose())) {
        // A fuzz target is known by the name of its class without the suffix.
        String source = sources.getOrDefault(name.group(1), sources.get(name.group(1) + "Fuzzer"));
        String member = name.group(2);
        if (source == null || (member != null && !source.matches("(?s).*\\b" + member + "\\b.*"))) {
          unknown.add(page + ": " + name.group());
        }
      }
    }
    assertThat(unknown).isEmpty();
  }

  /** Maps each class to the files that declare it or, if it is a library's, that import it. */
  private static Map<String, String> sourcesByClassName() throws IOException {
    Map<String, String> sources = new HashMap<>();
    for (Path file : files(Page.ROOT, ".java")) {
      String source = Files.readString(file);
      find(DECLARATION, source)
          .forEach(name -> sources.merge(name.group(1), source, String::concat));
      find(FOREIGN_IMPORT, source).forEach(name -> sources.putIfAbsent(name.group(1), source));
    }
    return sources;
  }

  private static Path target(Page page, MatchResult link) {
    return link.group(1).isEmpty()
        ? page.file()
        : page.file().resolveSibling(link.group(1)).normalize();
  }

  private static String withoutLayout(String code) {
    return code.replaceAll("\\s", "");
  }

  private static List<MatchResult> find(Pattern pattern, String text) {
    return pattern.matcher(text).results().toList();
  }

  private static List<Page> pages(Path folder) throws IOException {
    return files(folder, ".md").stream().map(file -> Page.read(file.toString())).toList();
  }

  private static List<Path> files(Path folder, String extension) throws IOException {
    List<Path> found = new ArrayList<>();
    try (Stream<Path> entries = Files.list(folder)) {
      for (Path entry : entries.toList()) {
        String name = entry.getFileName().toString();
        if (name.endsWith(extension)) {
          found.add(entry);
        } else if (Files.isDirectory(entry)
            && !List.of("target", "node_modules").contains(name)
            && !name.startsWith(".")) {
          found.addAll(files(entry, extension));
        }
      }
    }
    return found;
  }
}
