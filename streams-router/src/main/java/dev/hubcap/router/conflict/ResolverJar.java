package dev.hubcap.router.conflict;

import dev.hubcap.api.ConflictResolver;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;

/** Loads a user's resolver from its jar. */
final class ResolverJar {
  private ResolverJar() {}

  /** The class loader stays open, since the resolver may need further classes at any time. */
  static ConflictResolver load(Policy.Resolver named) {
    if (!Files.isRegularFile(named.jar())) {
      throw refusal(named, "there is no such file. Correct the path", null);
    }
    try {
      // A class loader would pass over a damaged jar in silence.
      new JarFile(named.jar().toFile()).close();
      URL[] path = {named.jar().toUri().toURL()};
      ClassLoader loader = new URLClassLoader(path, ConflictResolver.class.getClassLoader());
      Class<?> type = Class.forName(named.className(), true, loader);
      if (!ConflictResolver.class.isAssignableFrom(type)) {
        throw refusal(named, "it must implement " + ConflictResolver.class.getName(), null);
      }
      return type.asSubclass(ConflictResolver.class).getConstructor().newInstance();
    } catch (IOException e) {
      throw refusal(named, "the file cannot be read as a jar (" + e.getMessage() + ")", e);
    } catch (ClassNotFoundException e) {
      throw refusal(named, "the jar has no such class. Give its name with its package", e);
    } catch (InvocationTargetException | ExceptionInInitializerError e) {
      throw refusal(named, "it threw " + e.getCause() + " as it started", e);
    } catch (ReflectiveOperationException e) {
      throw refusal(
          named, "it must be a public class with a public constructor without parameters", e);
    } catch (LinkageError e) {
      throw refusal(
          named,
          "%s. Compile it for Java %d, and put all that it needs in the jar"
              .formatted(e, Runtime.version().feature()),
          e);
    }
  }

  private static IllegalArgumentException refusal(
      Policy.Resolver named, String why, @Nullable Throwable cause) {
    return new IllegalArgumentException(
        "Cannot load the resolver %s from %s: %s.".formatted(named.className(), named.jar(), why),
        cause);
  }
}
