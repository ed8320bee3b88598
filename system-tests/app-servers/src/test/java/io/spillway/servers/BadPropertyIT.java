package io.spillway.servers;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class BadPropertyIT {
  static Stream<Product> products() {
    return Stream.of(new WildFly(), new OpenLiberty(), new JavaEe8Liberty(), new Payara());
  }

  @ParameterizedTest
  @MethodSource("products")
  void theServerRefusesTheBeanAndNamesTheProperty(Product product) throws Exception {
    try (var server = new AppServer(product, ContainerContract.EMBEDDED, "broken")) {
      server.start(List.of(product.refusedMessage()));

      server.process().awaitOutput("Property 'messageSelector' was refused.");
    }
  }
}
