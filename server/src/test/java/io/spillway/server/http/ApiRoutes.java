package io.spillway.server.http;

import java.util.Set;

/** Shows the table of the JSON API to the tests of other packages. */
public final class ApiRoutes {
  private static final Api API = new Api(null); // No route is called.

  private ApiRoutes() {}

  public static Set<String> paths() {
    return API.paths();
  }

  public static boolean isAction(String path) {
    return API.routeTo(path).kind() == Api.Kind.ACTION;
  }
}
