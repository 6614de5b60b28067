package dev.hubcap.cli.config;

import java.nio.file.Path;
import java.util.Map;
import org.yaml.snakeyaml.nodes.Node;

/** Reads a deployment file. */
public final class ConfigFile {
  private ConfigFile() {}

  /**
   * Reads and checks the file, without touching the network.
   *
   * @throws ConfigException with every problem found
   */
  public static Deployment read(Path file, Map<String, String> environment) {
    Problems problems = new Problems(file);
    Node root = YamlDocument.compose(ConfigText.read(file, problems), problems);
    Setting top =
        new Setting("", Problems.lineOf(root), root, new Variables(environment), problems);
    return DeploymentReader.read(file.toAbsolutePath().normalize(), top)
        .filter(deployment -> problems.isEmpty())
        .orElseThrow(problems::toException);
  }
}
