package io.spillway.server.http;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.spillway.config.Printable;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves the console from the jar. */
final class ConsoleFiles {
  /** With no dots and no escapes in it, a path cannot lead out of the console's folder. */
  private static final Pattern FILE = Pattern.compile("(?:/[a-z-]{1,40}){1,3}\\.(html|css|js|svg)");

  private ConsoleFiles() {}

  static void send(String path, Response response) throws IOException {
    Matcher file = FILE.matcher(path.equals("/") ? "/index.html" : path);
    try (InputStream content =
        file.matches() ? ConsoleFiles.class.getResourceAsStream("console" + file.group()) : null) {
      if (content == null) {
        throw nothingAt(path);
      }
      String type =
          switch (file.group(1)) {
            case "js" -> "text/javascript";
            case "svg" -> "image/svg+xml";
            default -> "text/" + file.group(1);
          };
      response.send(HttpResponseStatus.OK, type + "; charset=utf-8", content::transferTo);
    }
  }

  static HttpError nothingAt(String path) {
    return new HttpError(
        HttpResponseStatus.NOT_FOUND, "There is nothing at " + Printable.quote(path) + ".");
  }
}
