// Draws what a mode found.

/** @import { Box, Marks } from "./modes/mode.js" */

/**
 * Steps of the golden angle keep the colours of nearby classes apart.
 * @param {Box} box
 */
const colourOf = ({ classIndex }) => `hsl(${(classIndex * 137.5 + 45) % 360} 90% 62%)`;

/** @type {(a: DOMRect, b: DOMRect) => boolean} */
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/**
 * Where a box's label goes: above it, or else in the first free row along its left side.
 * @param {Box} box
 * @param {{width: number, height: number}} label
 * @param {{width: number, height: number}} picture
 * @param {DOMRect[]} taken
 * @returns {DOMRect | undefined} None if there is no room.
 */
export function placeLabel({ from, to }, { width, height }, picture, taken) {
  const left = Math.max(0, Math.min(from.x, picture.width - width));
  const lowest = Math.min(Math.max(to.y, 0), picture.height - height);
  for (let top = Math.min(Math.max(0, from.y - height), lowest); top <= lowest; top += height / 4) {
    const place = new DOMRect(left, top, width, height);
    if (!taken.some((other) => overlap(place, other))) return place;
  }
}

/**
 * The best boxes come first, and so get the best places. No box is drawn over a label.
 * @param {CanvasRenderingContext2D} pen
 * @param {Box[]} boxes
 * @param {number} unit The thickness of a line.
 */
function drawBoxes(pen, boxes, unit) {
  pen.lineWidth = unit;
  for (const box of boxes) {
    pen.strokeStyle = colourOf(box);
    pen.strokeRect(box.from.x, box.from.y, box.to.x - box.from.x, box.to.y - box.from.y);
  }
  pen.font = `${7 * unit}px system-ui, sans-serif`;
  pen.textBaseline = "middle";
  /** @type {DOMRect[]} */
  const taken = [];
  for (const box of boxes) {
    const text = `${box.label} ${Math.round(100 * box.score)}%`;
    const size = { width: pen.measureText(text).width + 4 * unit, height: 10 * unit };
    const place = placeLabel(box, size, pen.canvas, taken);
    if (!place) continue;
    taken.push(place);
    pen.fillStyle = colourOf(box);
    pen.fillRect(place.x, place.y, place.width, place.height);
    pen.fillStyle = "black";
    pen.fillText(text, place.x + 2 * unit, place.y + place.height / 2);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Marks} marks
 * @param {number} zoom How large a pixel of the canvas is shown. Marks stay large enough to see on a phone.
 * @returns What was drawn, in words.
 */
export function drawMarks(pen, { summary, points, boxes }, zoom = 1) {
  const unit = Math.max(1, Math.max(pen.canvas.width, pen.canvas.height) / 240, 1.6 / zoom);
  const dot = Math.max(1, unit / 2, 1.6 / zoom);
  pen.fillStyle = "#00ff9c";
  for (const { x, y } of points) pen.fillRect(x - dot / 2, y - dot / 2, dot, dot);
  drawBoxes(pen, boxes, unit);
  return boxes.length > 0 ? `${summary}: ${boxes.map(({ label }) => label).join(", ")}` : summary;
}
