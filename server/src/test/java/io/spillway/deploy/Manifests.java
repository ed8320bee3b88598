package io.spillway.deploy;

import static io.spillway.deploy.LoopbackContainer.DEPLOY;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.spillway.deploy.LoopbackContainer.Spec;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.Yaml;

/** Reads the containers out of the Compose file and the StatefulSet, as their engines would. */
final class Manifests {
  private static final ObjectMapper TREES = new ObjectMapper();

  private Manifests() {}

  static List<Spec> compose() throws IOException {
    Object yaml = new Yaml().load(Files.readString(DEPLOY.resolve("compose.yaml")));
    String settings = Files.readString(DEPLOY.resolve("container/spillway.properties"));
    List<Spec> specs = new ArrayList<>();
    for (var service : TREES.valueToTree(yaml).get("services").properties()) {
      JsonNode node = service.getValue();
      Map<String, String> environment = new HashMap<>();
      node.get("environment").forEachEntry((name, value) -> environment.put(name, value.asText()));
      List<String> check = texts(node.at("/healthcheck/test"));
      String probe = URI.create(check.get(check.size() - 1)).getPath();
      specs.add(
          new Spec(
              service.getKey(),
              texts(node.get("entrypoint")),
              environment,
              settings,
              List.of(probe)));
    }
    return specs;
  }

  static List<Spec> kubernetes() throws IOException {
    Map<String, JsonNode> byKind = new HashMap<>();
    for (Object yaml : new Yaml().loadAll(Files.readString(DEPLOY.resolve("kubernetes.yaml")))) {
      JsonNode resource = TREES.valueToTree(yaml);
      byKind.put(resource.get("kind").asText(), resource);
    }
    JsonNode set = byKind.get("StatefulSet");
    JsonNode container = set.at("/spec/template/spec/containers/0");
    List<Spec> specs = new ArrayList<>();
    for (int i = 0; i < set.at("/spec/replicas").asInt(); i++) {
      String pod = set.at("/metadata/name").asText() + "-" + i;
      specs.add(
          new Spec(
              pod + "." + set.at("/spec/serviceName").asText(),
              texts(container.get("command")),
              environmentOf(container, pod),
              byKind.get("ConfigMap").at("/data/spillway.properties").asText(),
              container.findValuesAsText("path")));
    }
    return specs;
  }

  private static Map<String, String> environmentOf(JsonNode container, String pod) {
    Map<String, String> environment = new LinkedHashMap<>();
    for (JsonNode variable : container.get("env")) {
      boolean isPodName =
          variable.at("/valueFrom/fieldRef/fieldPath").asText().equals("metadata.name");
      String value = isPodName ? pod : variable.get("value").asText();
      for (Map.Entry<String, String> earlier : environment.entrySet()) {
        value = value.replace("$(" + earlier.getKey() + ")", earlier.getValue());
      }
      environment.put(variable.get("name").asText(), value);
    }
    return environment;
  }

  private static List<String> texts(JsonNode list) {
    return list.valueStream().map(JsonNode::asText).toList();
  }
}
