"""What Auto-AVSR does to find faces: MediaPipe's full-range detector, on every frame.

Runs in an environment of its own. Prints the frames, and the seconds spent on detection alone.
"""

import sys
import time

import cv2
import mediapipe

frames, seconds = 0, 0.0
with mediapipe.solutions.face_detection.FaceDetection(0.5, model_selection=1) as detector:
    for path in sys.argv[1:]:
        video = cv2.VideoCapture(path)
        while (image := video.read()[1]) is not None:
            image = cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
            started = time.perf_counter()
            detector.process(image)
            seconds += time.perf_counter() - started
            frames += 1
print(frames, seconds)
