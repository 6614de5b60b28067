package dev.hubcap.cli.commands;

import dev.hubcap.cli.config.Addresses;
import dev.hubcap.cli.config.Deployment;
import dev.hubcap.cli.embedded.Logs;
import dev.hubcap.cli.pipeline.CommandException;
import dev.hubcap.cli.pipeline.Endpoints;
import dev.hubcap.cli.pipeline.RegistryHost;
import dev.hubcap.cli.pipeline.Resources;
import dev.hubcap.registry.InstanceSettings;
import dev.hubcap.registry.RegistryServer;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code hubcap registry}. */
@Command(
    name = "registry",
    description = "Run one more instance of the schema registry, until it is stopped.",
    subcommands = CleanUpCommand.class)
public final class RegistryCommand extends DeploymentCommand {
  private static final String EXAMPLE = "127.0.0.1:8081";

  // Not marked as required, or the subcommand would need them too.
  @Option(
      names = "--id",
      paramLabel = "N",
      description = "This instance's id. The live instance with the lowest is master.")
  private int id = -1;

  @Option(names = "--listen", paramLabel = "HOST:PORT", description = "Where to serve the API.")
  private @Nullable String listen;

  @Option(
      names = "--advertise",
      paramLabel = "HOST:PORT",
      description = "Where other instances reach this one, if not where it listens.")
  private @Nullable String advertise;

  @Override
  int run(Deployment deployment) {
    if (id < 0 || id == InstanceSettings.LAST_ID || listen == null) {
      throw CommandException.wrongUsage(
          "Give --id, from 0 to %d, and --listen, as in: hubcap registry --id 1 --listen %s"
              .formatted(InstanceSettings.LAST_ID - 1, EXAMPLE));
    }
    InetSocketAddress address = address("--listen", listen, Addresses::listener);
    checkFile(deployment, address);
    URI url =
        Endpoints.advertised(
            address,
            advertise == null ? null : address("--advertise", advertise, Addresses::reachable),
            deployment.httpAccess());
    Path home = deployment.dataDir().resolve("registry-" + id);
    try (StopSignal stop = StopSignal.listen();
        Resources parts = new Resources()) {
      Logs.toFile(home);
      RegistryServer server = RegistryHost.startAlone(deployment, id, address, url, parts);
      server
          .admitted()
          .thenRun(
              () ->
                  err()
                      .printf(
                          "Registry instance %d of %s is running at %s. The log is in %s.%n",
                          id, deployment.name(), url, home.resolve("logs")));
      stop.await(server.failure());
    }
    return 0;
  }

  private static void checkFile(Deployment deployment, InetSocketAddress address) {
    if (deployment.registry().external() != null) {
      throw CommandException.wrongUsage(
          "%s has registry.url, so Hubcap runs no registry for it.".formatted(deployment.file()));
    }
    if (deployment.registry().secretFile() == null) {
      throw CommandException.wrongUsage(
          "Instances admit each other by a secret. Add registry: { secret-file: ./registry.key } to %s, and restart hubcap run."
              .formatted(deployment.file()));
    }
    if (!Addresses.isLoopback(address) && deployment.httpAccess().token() == null) {
      throw CommandException.wrongUsage(
          "An address other than loopback needs a token. Set http.token in %s."
              .formatted(deployment.file()));
    }
  }

  private static InetSocketAddress address(
      String option, String text, BiFunction<String, String, InetSocketAddress> parser) {
    try {
      return parser.apply(text, EXAMPLE);
    } catch (IllegalArgumentException e) {
      throw CommandException.wrongUsage(option + ": " + e.getMessage() + ".");
    }
  }
}
