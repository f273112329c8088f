package cassis.segmenter;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.uima.cas.CAS;
import org.apache.uima.cas.Feature;
import org.apache.uima.cas.Type;
import org.apache.uima.cas.text.AnnotationFS;

/** One change to a CAS, with its types and features looked up before any change is made. */
final class Edit {
  private final CAS view;
  private final Type type;
  private final AnnotationFS old;
  private final boolean removes;
  private final Map<Feature, String> values = new LinkedHashMap<>();

  private Edit(Map<?, ?> json, Outline outline) throws IOException {
    String viewName = (String) json.get("view");
    String typeName = (String) json.get("type");
    view = outline.view(viewName);
    type = view.getTypeSystem().getType(typeName);
    if (type == null || !view.getTypeSystem().subsumes(view.getAnnotationType(), type)) {
      throw new IOException(
          "the pipeline's type system has no annotation type "
              + typeName
              + "; add it, or choose other types with Profile, SentenceType and NonSentences");
    }
    removes = "remove".equals(json.get("action"));
    boolean adds = "add".equals(json.get("action"));
    old = adds ? null : outline.annotation(viewName, typeName, (Integer) json.get("index"));
    if (!removes) {
      lookUp((Map<?, ?>) json.get("features"));
    }
  }

  private void lookUp(Map<?, ?> features) throws IOException {
    for (Map.Entry<?, ?> entry : features.entrySet()) {
      Feature feature = type.getFeatureByBaseName((String) entry.getKey());
      if (feature == null) {
        throw new IOException("the type " + type.getName() + " has no feature " + entry.getKey());
      }
      values.put(feature, entry.getValue() == null ? null : entry.getValue().toString());
    }
  }

  static List<Edit> readAll(Map<?, ?> reply, Outline outline) throws IOException {
    if (!(reply.get("edits") instanceof List && reply.get("status") instanceof String)) {
      throw new IOException("the reply is not from cassis-segment; check ServerUrl");
    }
    List<Edit> edits = new ArrayList<>();
    for (Object each : (List<?>) reply.get("edits")) {
      edits.add(new Edit((Map<?, ?>) each, outline));
    }
    return edits;
  }

  /** An old annotation leaves the indexes while it changes, since any feature may be a key. */
  void apply() {
    if (old != null) {
      view.removeFsFromIndexes(old);
    }
    if (!removes) {
      AnnotationFS annotation = old != null ? old : view.createAnnotation(type, 0, 0);
      values.forEach(annotation::setFeatureValueFromString);
      view.addFsToIndexes(annotation);
    }
  }
}
