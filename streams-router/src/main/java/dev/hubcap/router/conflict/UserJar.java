package dev.hubcap.router.conflict;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;

/** Loads a user's class from its jar. */
public final class UserJar {
  private UserJar() {}

  /** The class loader stays open, since the class may need others at any time. */
  public static <T> T load(Class<T> wanted, String role, String className, Path jar) {
    String named = "%s %s from %s".formatted(role, className, jar);
    if (!Files.isRegularFile(jar)) {
      throw refusal(named, "there is no such file. Correct the path", null);
    }
    try {
      // A class loader would pass over a damaged jar in silence.
      new JarFile(jar.toFile()).close();
      URL[] path = {jar.toUri().toURL()};
      ClassLoader loader = new URLClassLoader(path, wanted.getClassLoader());
      Class<?> type = Class.forName(className, true, loader);
      if (!wanted.isAssignableFrom(type)) {
        throw refusal(named, "it must implement " + wanted.getName(), null);
      }
      return type.asSubclass(wanted).getConstructor().newInstance();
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
      String named, String why, @Nullable Throwable cause) {
    return new IllegalArgumentException("Cannot load the %s: %s.".formatted(named, why), cause);
  }
}
