// The canvas back end: replays the display list that plots/_page.py describes.

const SPRITE_MIN_COUNT = 12; // This many markers are quicker to copy from one small image than to draw.
const LAYER_MIN_COUNT = 100; // This many unchanged markers are quicker to copy as one image.
const MAX_CACHE_SIZE = 512;
const DARK_BLACK = 17; // The darkest and lightest channel values of the dark theme.
const DARK_WHITE = 240;
const darkColours = new Map();
const sprites = new Map();
const markerLayers = new WeakMap(); // for each canvas, the runs of markers in its latest frame
let imageCanvas;

function memoise(cache, key, create) {
  if (cache.size > MAX_CACHE_SIZE) cache.clear();
  if (!cache.has(key)) cache.set(key, create());
  return cache.get(key);
}

// Inverts lightness and keeps hue, so that white becomes the dark background and a class keeps its colour.
function invertLightness(rgba) {
  const contrast = (DARK_WHITE - DARK_BLACK) / 255;
  for (let i = 0; i < rgba.length; i += 4) {
    const shift = 255 - Math.max(rgba[i], rgba[i + 1], rgba[i + 2]) - Math.min(rgba[i], rgba[i + 1], rgba[i + 2]);
    for (let j = i; j < i + 3; j++) rgba[j] = DARK_BLACK + contrast * (rgba[j] + shift);
  }
  return rgba;
}

function convertToDark(colour) {
  return colour && memoise(darkColours, colour, () => {
    const rgba = Uint8ClampedArray.from([1, 3, 5, 7], (i) => parseInt(colour.slice(i, i + 2), 16));
    const [red, green, blue] = invertLightness(rgba);
    // Saturated violet and pink have middling lightness but low luminance, so they would be faint on a dark background.
    const isVioletOrPink = blue - green > 120 || (red - green > 70 && blue - green > 35);
    const isFaint = isVioletOrPink && 0.3 * red + 0.6 * green + 0.1 * blue < 100;
    for (let i = 0; isFaint && i < 3; i++) rgba[i] += 0.45 * (255 - rgba[i]);
    return `#${Array.from(rgba, (value) => value.toString(16).padStart(2, "0")).join("")}`;
  });
}

function tracePolyline(context, points, start, count, x = 0, y = 0, size = 1) {
  let isNewStroke = true;
  for (let i = 2 * start; i < 2 * (start + count); i += 2) {
    const pointX = x + size * points[i], pointY = y + size * points[i + 1];
    const isGap = Number.isNaN(pointX + pointY);
    if (!isGap && isNewStroke) context.moveTo(pointX, pointY);
    else if (!isGap) context.lineTo(pointX, pointY);
    isNewStroke = isGap;
  }
  return !isNewStroke;
}

function fillAndStroke(context, stroke, width, fill) {
  if (fill) {
    context.fillStyle = fill;
    context.fill();
  }
  if (stroke && width > 0) {
    context.strokeStyle = stroke;
    context.lineWidth = width;
    context.lineJoin = "round";
    context.stroke();
  }
}

const PAINTERS = {
  path(context, { points, mapColour }, [, , start, count, stroke, width, fill, dashes, isClosed]) {
    context.beginPath();
    if (tracePolyline(context, points, start, count) && isClosed) context.closePath();
    if (dashes.length) context.setLineDash(dashes);
    fillAndStroke(context, mapColour(stroke), width, mapColour(fill));
    if (dashes.length) context.setLineDash([]);
  },

  markers(context, { points, outlines, mapColour, scale }, [, , start, count, stroke, width, fill, marker, size]) {
    const [outlineStart, outlineCount] = outlines[marker];
    const paintMarker = (target, x, y) => {
      target.beginPath();
      if (!outlineCount) target.arc(x, y, Math.max(size / 2, 0), 0, 2 * Math.PI);
      else if (tracePolyline(target, points, outlineStart, outlineCount, x, y, size)) target.closePath();
      fillAndStroke(target, mapColour(stroke), width, mapColour(fill));
    };
    if (count < SPRITE_MIN_COUNT) {
      for (let i = 2 * start; i < 2 * (start + count); i += 2) paintMarker(context, points[i], points[i + 1]);
      return;
    }
    const radius = Math.ceil(scale * (0.7 * size + width / 2));
    const sprite = memoise(sprites, `${marker} ${size} ${width} ${mapColour(stroke)} ${mapColour(fill)} ${scale}`, () => {
      const canvas = new OffscreenCanvas(2 * radius + 1, 2 * radius + 1), target = canvas.getContext("2d");
      target.setTransform(scale, 0, 0, scale, radius + 0.5, radius + 0.5);
      paintMarker(target, 0, 0);
      return canvas.transferToImageBitmap();
    });
    const transform = context.getTransform();
    context.setTransform(1, 0, 0, 1, transform.e, transform.f);
    for (let i = 2 * start; i < 2 * (start + count); i += 2) {
      context.drawImage(sprite, Math.floor(scale * points[i]) - radius, Math.floor(scale * points[i + 1]) - radius);
    }
    context.setTransform(transform);
  },

  text(context, state, [, , text, x, y, width, size, fill, isBold, isVertical]) {
    const font = `${isBold ? 700 : 400} ${size}px mlpcore, "DejaVu Sans", sans-serif`;
    if (font !== state.font) context.font = state.font = font;
    context.fillStyle = state.mapColour(fill);
    // An isolate takes its direction from its first letter, as text in Arabic or Hebrew needs.
    const isolated = /[\u0590-\u08ff]/.test(text) ? `\u2068${text}\u2069` : text;
    if (isVertical) context.transform(0, -1, 1, 0, x - y, x + y);
    context.fillText(isolated, x, y, width + 2);
    if (isVertical) context.setTransform(state.scale, 0, 0, state.scale, 0, 0);
  },

  image(context, { pixels, isDark }, [, , start, columnCount, rowCount, [left, top, right, bottom], isSmooth]) {
    const rgba = pixels.slice(start, start + 4 * columnCount * rowCount);
    imageCanvas ??= new OffscreenCanvas(1, 1);
    Object.assign(imageCanvas, { width: columnCount, height: rowCount });
    imageCanvas.getContext("2d").putImageData(new ImageData(isDark ? invertLightness(rgba) : rgba, columnCount), 0, 0);
    context.imageSmoothingEnabled = isSmooth;
    context.drawImage(imageCanvas, left, top, right - left, bottom - top);
  },
};

// Returns an image of the marker records `run`, with its position in device pixels, or null if none is in view.
function createMarkerLayer({ width, height }, state, run, coordinates) {
  const margin = Math.max(...run.map(([, , , , , edgeWidth, , , size]) => size + edgeWidth)) + 2;
  const [[left, right], [top, bottom]] = [width, height].map((length, axis) => {
    const values = coordinates.filter((value, i) => i % 2 === axis && !Number.isNaN(value)).sort();
    return [values[0] - margin, values.at(-1) + margin].map((value) => Math.min(Math.max(Math.round(state.scale * value), 0), length));
  });
  if (!(right > left && bottom > top)) return null;
  const canvas = new OffscreenCanvas(right - left, bottom - top), context = canvas.getContext("2d");
  context.setTransform(state.scale, 0, 0, state.scale, -left, -top);
  run.forEach((record) => PAINTERS.markers(context, state, record));
  return { image: canvas, left, top };
}

// A data set is the same in most frames, so a run of markers that has not changed is copied from an image.
function paintMarkerRun(context, state, run) {
  const parts = run.map(([, , start, count]) => state.points.subarray(2 * start, 2 * (start + count)));
  const coordinates = new Float32Array(parts.reduce((total, part) => total + part.length, 0));
  if (coordinates.length >= 2 * LAYER_MIN_COUNT) {
    parts.reduce((offset, part) => (coordinates.set(part, offset), offset + part.length), 0);
    const key = JSON.stringify([state.size, state.scale, state.isDark, run.map((record) => record.slice(3))]);
    const previous = state.previousLayers.find((entry) => entry.key === key && entry.coordinates.every((value, i) => Object.is(value, coordinates[i])));
    // A final frame always uses an image, so that its rounding does not depend on the frames before it.
    const layer = previous?.layer ?? (previous || !state.is_draft ? createMarkerLayer(context.canvas, state, run, coordinates) : null);
    state.layers.push({ key, coordinates, layer });
    if (layer) {
      context.resetTransform();
      context.drawImage(layer.image, layer.left, layer.top);
      context.scale(state.scale, state.scale);
      return;
    }
  }
  run.forEach((record) => PAINTERS.markers(context, state, record));
}

// Paints `frame` on `canvas`, at `scale` device pixels for each page pixel.
function paintFrame(canvas, frame, scale, isDark) {
  const [width, height] = frame.size.map((length) => Math.round(length * scale));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d", { alpha: false });
  const state = { ...frame, scale, isDark, font: "", mapColour: isDark ? convertToDark : (colour) => colour };
  Object.assign(state, { previousLayers: markerLayers.get(canvas) ?? [], layers: [] });
  markerLayers.set(canvas, state.layers);
  context.resetTransform();
  context.fillStyle = state.mapColour("#ffffffff");
  context.fillRect(0, 0, width, height);
  context.scale(scale, scale);
  Object.assign(context, { direction: "ltr", textRendering: "geometricPrecision" });
  const markerRun = [];
  let clipKey = "null";
  for (const [index, record] of frame.records.entries()) {
    const [kind, clip] = record;
    if (String(clip) !== clipKey) {
      if (clipKey !== "null") context.restore();
      clipKey = String(clip);
      state.font = "";
      if (clip) {
        // Whole device pixels need no anti-aliased mask, which would slow everything drawn through it.
        const [left, top, right, bottom] = clip.map((value) => Math.round(value * scale) / scale);
        context.save();
        context.beginPath();
        context.rect(left, top, right - left, bottom - top);
        context.clip();
      }
    }
    if (kind !== "markers") {
      PAINTERS[kind](context, state, record);
      continue;
    }
    markerRun.push(record);
    const [nextKind, nextClip] = frame.records[index + 1] ?? [];
    if (nextKind !== "markers" || String(nextClip) !== clipKey) paintMarkerRun(context, state, markerRun.splice(0));
  }
  if (clipKey !== "null") context.restore();
}

function createStill(frame, scale) {
  const canvas = document.createElement("canvas");
  paintFrame(canvas, frame, scale, false);
  return canvas;
}

const loadFonts = () => Promise.all([400, 700].map((weight) => document.fonts.load(`${weight} 13px mlpcore`)));

